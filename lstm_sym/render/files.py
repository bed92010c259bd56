"""Documents as files, in each format that a page can take."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from lstm_sym.document.blocks import Document
from lstm_sym.render.templating import render

PAGE_FORMATS = ("md", "tex", "pdf")
_TEMPLATE_FOLDERS = {"md": "markdown", "tex": "latex"}


def page_files(documents: Mapping[str, Document], formats: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """`documents` is keyed by file name without its ending. Give the longest first: it is typeset first."""
    with ThreadPoolExecutor() as typesetters:
        pdfs = {}
        if "pdf" in formats:
            from lstm_sym.render.pdf import typeset

            pdfs = {
                name: typesetters.submit(typeset, render(document, "typst")) for name, document in documents.items()
            }
        for ending, folder in _TEMPLATE_FOLDERS.items():
            if ending in formats:
                for name, document in documents.items():
                    yield f"{name}.{ending}", render(document, folder).encode()
        for name, pdf in pdfs.items():
            yield f"{name}.pdf", pdf.result()
