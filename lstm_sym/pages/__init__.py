"""What each page holds: a sheet, its key, a solution, a cell's derivation."""
