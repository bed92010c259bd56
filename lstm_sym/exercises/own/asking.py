"""What a lecturer's own networks and calculations share."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from lstm_sym.exercises.model import Part


def with_points(parts: Sequence[Part], points: Mapping[str, float]) -> list[Part]:
    """Gives each part the points that `ask` has for its quantity. Any other part keeps its own."""
    whole = {name: int(value) if value == int(value) else value for name, value in points.items()}
    return [replace(part, points=whole.get(part.quantity or "", part.points)) for part in parts]
