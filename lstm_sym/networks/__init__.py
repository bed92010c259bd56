"""Cells, layers and the problem files that describe them."""
