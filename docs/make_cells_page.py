"""Rewrites docs/cells.md from the cells' declarations: python docs/make_cells_page.py"""

import shutil
from pathlib import Path

from lstm_sym.derivation.general import GeneralCell
from lstm_sym.document.blocks import Heading, Paragraph
from lstm_sym.document.messages import messages
from lstm_sym.folders import write
from lstm_sym.networks.cells import CELLS
from lstm_sym.pages.cell_page import cell_page
from lstm_sym.render.files import page_files

INTRO = "What `lstm-quiz derive NAME` prints for each built-in cell. `python docs/make_cells_page.py` writes this page."


def files():
    say, blocks = messages("en"), [Paragraph(INTRO)]
    for cell in CELLS.values():
        blocks.append(Heading(f"{cell.title} (`{cell.name}`)"))
        page = cell_page(GeneralCell(cell, "textbook"), say)
        blocks += [Heading(block.text, level=2) if isinstance(block, Heading) else block for block in page.blocks]
    return dict(page_files({"cells": say.document("The built-in cells", blocks)}, ["md"]))


if __name__ == "__main__":
    docs = Path(__file__).parent
    shutil.rmtree(docs / "figures", ignore_errors=True)
    for name, content in files().items():
        write(docs / name, content)
