"""The names by which a lecturer asks for a network's values: a step's own, y(t), class(t), or one entry."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from lstm_sym.algebra.arranging import Entry
from lstm_sym.algebra.arrays import Array
from lstm_sym.algebra.nodes import Var, num
from lstm_sym.steps.step import Procedure, Step

_ENTRY = re.compile(r"(.+)\[(\d{1,6})(?:,(\d{1,6}))?\]")


def named_outputs(outputs: Sequence[Var], name: str) -> dict[str, Var]:
    """The last layer's values under a name: {"y(1)": output(1), …}. The only one, or the last, is also plain "y"."""
    timed = {f"{name}({output.step})": output for output in outputs if output.step is not None}
    return timed | ({name: outputs[-1]} if outputs else {})


def predicted_class(output: Array) -> int:
    """The place of the largest entry, counted from 1. A tie goes to the first."""
    return output.entries.index(max(output.entries)) + 1


def split_entry(name: str) -> tuple[str, tuple[int, ...]]:
    """ "h(2)[1]" → ("h(2)", (1,)). A name without an entry has no places."""
    found = _ENTRY.fullmatch(name)
    return (found[1], tuple(int(place) for place in found.groups()[1:] if place)) if found else (name, ())


def has_entry(shape: Sequence[int], places: Sequence[int]) -> bool:
    """Whether an array of this shape has an entry at these places, counted from 1."""
    return len(places) == len(shape) and all(1 <= at <= most for at, most in zip(places, shape, strict=True))


def step_name(name: str, aliases: Mapping[str, Var]) -> str:
    """The name of the step that gives this quantity: "y(2)[1]" → "output(2)[1]"."""
    whole, places = split_entry(name)
    if whole not in aliases:
        return name
    return (aliases[whole].entry(*places) if places else aliases[whole]).key


@lru_cache(maxsize=256)
def with_entries(procedure: Procedure, names: tuple[str, ...]) -> Procedure:
    """The procedure, with a step for each of these names that is an entry, just after the value that it is of."""
    entries = [split_entry(name) for name in dict.fromkeys(names)]
    if not any(places for _, places in entries):
        return procedure
    steps: list[Step] = []
    for step in procedure.steps:
        steps.append(step)
        steps += [
            Step(step.target.entry(*places), Entry(step.target, *map(num, places)), step.stage, step.layer)
            for whole, places in entries
            if places and whole == step.target.key
        ]
    return replace(procedure, steps=tuple(steps))
