"""Expressions that keep their written order, and their arithmetic."""
