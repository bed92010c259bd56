"""Drilling alone: endless exercises, hints, and what to practise next."""
