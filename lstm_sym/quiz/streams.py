"""Names each section's random streams after what it asks, so that it keeps its numbers wherever it stands."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import msgspec

from lstm_sym.networks.cell_file import stored_cell
from lstm_sym.quiz.planning import Request

# A lecturer may change these in an exercise of their own, and keep its numbers.
_PRESENTATION = ("text", "why", "maths", "minutes", "points")


def stream_names(requests: Sequence[Request]) -> list[str]:
    """A name for each section, such as "3fa81c07d2e4-1". Sections that ask the same are counted off in order."""
    met: Counter[str] = Counter()
    names = []
    for digest in map(_digest, requests):
        met[digest] += 1
        names.append(f"{digest}-{met[digest]}")
    return names


def _digest(request: Request) -> str:
    asked = {
        "topics": request.topics,
        "forms": request.forms,
        "cells": [stored_cell(cell) for cell in request.cells],
        "level": request.level,
        "count": request.count,
        "sizes": request.pinned,
        "own": {key: value for key, value in request.own.items() if key not in _PRESENTATION},
    }
    return hashlib.blake2b(msgspec.json.encode(asked, order="sorted"), digest_size=6).hexdigest()
