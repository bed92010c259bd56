"""Turns documents into files. Nothing here knows of cells or topics."""
