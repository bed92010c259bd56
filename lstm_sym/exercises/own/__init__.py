"""The exercises that a lecturer writes: networks, calculations and questions."""
