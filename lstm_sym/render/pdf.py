"""Typst source to PDF, with no TeX and no network."""

import threading
from pathlib import Path

import typst

_per_thread = threading.local()


def typeset(source: str) -> bytes:
    """Releases the GIL, so threads typeset side by side."""
    if not hasattr(_per_thread, "compiler"):
        # A document can read only below its root, which here holds nothing of the user's.
        _per_thread.compiler = typst.Compiler(root=Path(__file__).parent, ignore_system_fonts=True)
    pdf: bytes = _per_thread.compiler.compile(input=source.encode(), format="pdf", timestamp=0, pdf_tags=False)
    return pdf
