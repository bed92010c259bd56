"""Documents as files, in each format that a page can take."""

import hashlib
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from lstm_sym.document.blocks import Document, Figure
from lstm_sym.render.templating import render, svg

PAGE_FORMATS = ("md", "tex", "pdf")


def page_files(documents: Mapping[str, Document], formats: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """`documents` is keyed by file name without its ending. Give the longest first: it is typeset first."""
    with ThreadPoolExecutor() as typesetters:
        pdfs = {}
        if "pdf" in formats:
            from lstm_sym.render.pdf import typeset

            pdfs = {
                name: typesetters.submit(typeset, render(document, "typst")) for name, document in documents.items()
            }
        for name, document in documents.items():
            if "tex" in formats:
                yield f"{name}.tex", render(document, "latex").encode()
            if "md" in formats:
                yield from _markdown_files(name, document).items()
        for name, pdf in pdfs.items():
            yield f"{name}.pdf", pdf.result()


def _markdown_files(name: str, document: Document) -> dict[str, bytes]:
    """GitHub shows no embedded image, so each figure is a file, named by its contents."""
    files = {}

    def image(figure: Figure) -> str:
        content = svg(figure)
        link = f"figures/{figure.name}-{hashlib.sha256(content).hexdigest()[:8]}.svg"
        files[posixpath.join(posixpath.dirname(name), link)] = content
        return link

    text = render(document, "markdown", image=image)
    return {f"{name}.md": text.encode()} | files
