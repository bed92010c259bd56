"""A calculation as named steps, whatever made them: computing it, choosing from it, and its mistakes."""
