"""Choosing the exercises of a sheet, drawing their numbers, and storing them."""
