"""One file per topic: draw a problem, ask its parts, explain them."""
