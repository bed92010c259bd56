"""Figures as boxes, wires and labels. Each format draws the same scene."""
