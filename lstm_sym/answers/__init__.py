"""The kinds of answer: how each is read, scored, shown and laid out."""
