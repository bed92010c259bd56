"""Choosing the exercises of a sheet, storing them, and laying out its pages."""
