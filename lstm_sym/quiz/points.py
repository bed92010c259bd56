"""Sharing a blueprint's points among an exercise's parts."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from lstm_sym.exercises.model import Exercise, Part

_STEPS = [Fraction(1, each) for each in (1, 2, 4, 10, 20, 100, 10_000)]


def divide_points(points: float, weights: Sequence[float]) -> list[float]:
    """Divides points among parts: 5 by weights [1, 1, 2] gives [1, 1, 3].

    In proportion to `weights`, in the roundest steps that leave each share within a third of its due.
    """
    total = Fraction(points).limit_denominator(10_000)
    due = [total * Fraction(weight) / Fraction(sum(weights)) for weight in weights]
    for step in _STEPS:
        shares = [share // step * step for share in due]
        # What rounding down left over goes to the shares that lost most by it.
        steps_left = (total - sum(shares)) // step
        neediest = sorted(range(len(due)), key=lambda index: shares[index] - due[index])
        for index in neediest[:steps_left]:
            shares[index] += step
        if sum(shares) == total and all(abs(share - own) <= own / 3 for share, own in zip(shares, due, strict=True)):
            break
    return [int(share) if share.denominator == 1 else float(share) for share in shares]


def worth(exercise: Exercise, points: float) -> Exercise:
    """The exercise with its parts and rubrics rescaled to add up to `points`."""

    def scaled(part: Part, share: float) -> Part:
        if not part.rubric or share == part.points:
            return replace(part, points=share)
        shares = divide_points(share, [each.points for each in part.rubric])
        return replace(
            part,
            points=share,
            rubric=[replace(each, points=own) for each, own in zip(part.rubric, shares, strict=True)],
        )

    part_points = divide_points(points, [part.points for part in exercise.parts])
    return replace(exercise, parts=list(map(scaled, exercise.parts, part_points)))
