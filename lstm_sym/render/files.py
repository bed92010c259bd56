"""Documents as files, in each format that a page can take."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from lstm_sym.document.blocks import Document, Figure
from lstm_sym.render.pdf import typeset
from lstm_sym.render.templating import BUILT_IN, Templates, figure_name

PAGE_FORMATS = ("md", "tex", "pdf", "html", "docx")
_TEMPLATE_FOLDERS = {"md": "markdown", "tex": "latex"}


def page_files(
    documents: Mapping[str, Document],
    formats: Sequence[str],
    templates: Templates = BUILT_IN,
    *,
    meanwhile: Callable[[], object] | None = None,
    strict: bool = True,
) -> Iterator[tuple[str, bytes]]:
    """`documents` is keyed by file name without its ending. `strict` is as for `typeset`.

    With `meanwhile`, PDFs are typeset on other threads while it runs and the other formats are made,
    so give the longest document first.
    """
    with ThreadPoolExecutor() as typesetters:
        pdfs = {}
        for name, document in documents.items() if "pdf" in formats else ():
            source = templates.page(document, "typst")
            if meanwhile:
                pdfs[name] = typesetters.submit(typeset, source, strict)
            else:
                yield f"{name}.pdf", typeset(source, strict)
        for name, document in documents.items():
            for ending in (each for each in _TEMPLATE_FOLDERS if each in formats):
                yield from _with_linked_pictures(name, ending, document, templates).items()
            if "html" in formats:
                yield f"{name}.html", templates.page(document, "html").encode()
            if "docx" in formats:
                from lstm_sym.render.word import word_file

                yield f"{name}.docx", word_file(document, templates)
        if meanwhile:
            meanwhile()
        for name, pdf in pdfs.items():
            yield f"{name}.pdf", pdf.result()


def _with_linked_pictures(name: str, ending: str, document: Document, templates: Templates) -> dict[str, bytes]:
    """GitHub and LaTeX take no embedded picture, so each is a file beside the page."""
    files = {}

    def linked(link: str, content: bytes) -> str:
        files[posixpath.join(posixpath.dirname(name), link)] = content
        return link

    def image(figure: Figure) -> str:
        return linked(f"figures/{figure_name(figure)}.svg", templates.svg(figure))

    kind = "png" if document.logo[1:4] == b"PNG" else "jpg"
    logo = linked(f"figures/logo.{kind}", document.logo) if document.logo else ""
    text = templates.page(document, _TEMPLATE_FOLDERS[ending], image=image, logo=logo)
    return {f"{name}.{ending}": text.encode()} | files
