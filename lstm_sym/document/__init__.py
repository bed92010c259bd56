"""Pages as format-neutral blocks, and the words on them."""
