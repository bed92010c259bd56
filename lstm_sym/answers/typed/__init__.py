"""Reading one typed answer. The text is parsed, never run, and all of it must be accounted for."""
