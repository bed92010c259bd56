"""Documents to files. Nothing here knows of cells or topics."""
