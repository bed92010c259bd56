import runpy

from support import ROOT


def test_the_cells_page_is_what_the_product_writes():
    for name, content in runpy.run_path(str(ROOT / "docs/make_cells_page.py"))["files"]().items():
        assert (ROOT / "docs" / name).read_bytes() == content, "run docs/make_cells_page.py"
