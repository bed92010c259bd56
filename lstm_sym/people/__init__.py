"""Students: their ids and names, the columns that hold them, and class lists."""
