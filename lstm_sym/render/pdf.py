"""Typst source to PDF, with no TeX and no network."""

import io
import re
import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from lstm_sym.document.blocks import Document, Figure
from lstm_sym.errors import InputError
from lstm_sym.render.maths import LATEX_SIGNS, typst_string
from lstm_sym.render.templating import BUILT_IN

_per_thread = threading.local()
# Typst's own fonts have these; anything else is tried first.
_UNCERTAIN = re.compile(f"[^\\s -~¡-ſ–’“”…{''.join(sign for sign in LATEX_SIGNS if not sign.isascii())}]")


def _compile(source: str, system_fonts: bool, **options: Any) -> bytes:
    """Releases the GIL, so threads typeset side by side."""
    import typst

    compilers = vars(_per_thread)
    if str(system_fonts) not in compilers:
        # A document can read only below its root, which here holds nothing of the user's.
        compilers[str(system_fonts)] = typst.Compiler(root=Path(__file__).parent, ignore_system_fonts=not system_fonts)
    # Typst remembers what it has laid out, keyed by content and place in the source. Through eval all
    # content has one place, so what two papers share is laid out once: half the time for a class.
    source = f'#eval({typst_string(source)}, mode: "markup")'
    try:
        result: bytes = compilers[str(system_fonts)].compile(
            input=source.encode(), timestamp=0, pdf_tags=False, **options
        )
    except typst.TypstError as error:
        raise InputError(f"the PDF could not be typeset: {error.message}") from None
    return result


@lru_cache(maxsize=4096)
def _has_glyph(letter: str, system_fonts: bool) -> bool:
    """A missing glyph prints as a box in silence, except under PDF/A."""
    try:
        _compile(
            f'#set text(font: "New Computer Modern")\n#{typst_string("a" + letter)}',
            system_fonts,
            format="pdf",
            pdf_standards="a-2b",
        )
    except InputError:
        return False
    return True


def typeset(source: str, strict: bool = True) -> bytes:
    """With `strict`, a letter that no font has is an error; without, it prints as a box."""
    missing = [letter for letter in dict.fromkeys(_UNCERTAIN.findall(source)) if not _has_glyph(letter, False)]
    for letter in missing if strict else ():
        if not _has_glyph(letter, True):
            texts = re.findall(rf'"([^"\n]{{0,60}}{re.escape(letter)}[^"\n]{{0,60}})', source) or [letter]
            raise InputError(
                f"no font on this computer can print {letter} in '{texts[0]}'; install one that can, such as Noto"
            )
    return _compile(source, bool(missing), format="pdf")


def picture(figure: Figure) -> bytes:
    """As PNG, for the formats that take no SVG."""
    return _picture(BUILT_IN.page(Document("", "en", [figure], ("", "")), "typst", template="picture.j2"))


@lru_cache(maxsize=256)
def _picture(source: str) -> bytes:
    return _compile(source, False, format="png", ppi=130)


def for_the_printer(papers: Iterable[Path]) -> bytes:
    """One PDF in which each paper starts on a fresh leaf when printed on both sides."""
    import pypdfium2

    joined = pypdfium2.PdfDocument.new()
    for path in papers:
        paper = pypdfium2.PdfDocument(path.read_bytes())
        joined.import_pages(paper)
        if len(paper) % 2:
            joined.new_page(*paper.get_page_size(0)).close()
        paper.close()
    result = io.BytesIO()
    joined.save(result)
    joined.close()
    return result.getvalue()
