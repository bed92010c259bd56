"""A lecturer's own words, as a page prints them."""

from lstm_sym.document.blocks import Block, Paragraph, Text, plain
from lstm_sym.errors import InputError


def own_text(written: str, maths: bool) -> Text:
    """For a prompt, an option or a line of a rubric. Raises InputError if it cannot be printed as it was meant."""
    if maths and (written.count("$") % 2 or written.count("(") + written.count("[") > 60):
        raise InputError("with maths = true, each $ needs its closing $, and a text may have at most 60 brackets")
    pieces = written.split("$") if maths else [written]
    return "".join(
        f"${piece.replace('-', '−').replace('*', '×')}$" if place % 2 and piece else plain(piece)
        for place, piece in enumerate(pieces)
    )


def own_blocks(written: str, maths: bool) -> list[Block]:
    """Like `own_text`, for a statement."""
    return [Paragraph(own_text(written, maths))] if written.strip() else []
