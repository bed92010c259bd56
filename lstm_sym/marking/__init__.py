"""From what students typed to their marks."""
