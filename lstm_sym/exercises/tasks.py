"""Prediction tasks, and networks of a realistic size for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lstm_sym.document.blocks import Text
from lstm_sym.exercises.forms import EASY, Draw

Table = dict[str, Any]

SMALL_UNITS = (3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 16, 20)
UNITS = (8, 10, 12, 15, 16, 18, 20, 24, 25, 30, 32, 40, 48, 50, 60, 64)


@dataclass(frozen=True)
class _Kind:
    features: Sequence[int]
    timesteps: Sequence[int]
    outputs: Sequence[int]
    activation: str


_KINDS = {
    "share": _Kind((1, 2, 3, 4, 5), (14, 20, 30, 45, 50, 60, 90), (1,), "linear"),
    "weather": _Kind((2, 3, 4, 5, 6, 7), (24, 36, 48, 72, 96), (2, 3, 4, 6, 12), "linear"),
    "electricity": _Kind((1, 2, 3, 4, 5), (14, 21, 28, 35, 56), (2, 3, 5, 7), "linear"),
    "activity": _Kind((3, 6, 9), (40, 50, 80, 100, 128), (4, 5, 6, 7), "softmax"),
    "machine": _Kind((2, 3, 4, 5, 6, 7, 8), (15, 30, 45, 60, 120), (1,), "sigmoid"),
    "review": _Kind((16, 20, 25, 32, 50), (40, 60, 80, 100, 200), (1,), "sigmoid"),
    "news": _Kind((16, 20, 25, 32, 50), (12, 15, 18, 24, 30), (3, 4, 5, 6, 8), "softmax"),
}
TEXT_TASKS = ("review", "news")


@dataclass(frozen=True)
class Task:
    text: Text
    features: int
    timesteps: int
    outputs: int
    activation: str
    units: int

    @property
    def sizes(self) -> dict[str, int]:
        return {"m": self.features, "n": self.units, "k": self.outputs, "T": self.timesteps}

    def output_layer(self) -> Table:
        return {"type": "dense", "units": self.outputs, "activation": self.activation}

    def problem(self, layers: list[Table], framework: str = "textbook") -> Table:
        """With these layers before the output layer."""
        features = {} if layers[0]["type"] == "embedding" else {"features": self.features}
        return {
            "framework": framework,
            "input": {"timesteps": self.timesteps, **features},
            "layers": [*layers, self.output_layer()],
        }


def draw_task(draw: Draw, among: Sequence[str] = tuple(_KINDS)) -> Task:
    pinned = draw.pinned.get("k")
    fitting = [name for name in among if not pinned or (max(pinned) > 1) == (max(_KINDS[name].outputs) > 1)]
    name = draw.rng.pick([each for each in fitting if draw.level > EASY or each not in TEXT_TASKS] or fitting or among)
    kind = _KINDS[name]
    features = draw.size("m", kind.features)
    outputs = draw.size("k", kind.outputs, [features, 1]) if max(kind.outputs) > 1 else 1
    timesteps = draw.size("T", kind.timesteps, [features, outputs])
    units = draw.size("n", SMALL_UNITS if draw.level == EASY else UNITS, [features, outputs, timesteps])
    text = draw.say(f"task.{name}", m=features, T=timesteps, k=outputs)
    return Task(text, features, timesteps, outputs, kind.activation, units)


def recurrent(draw: Draw, units: int, **options: Any) -> Table:
    return {"type": draw.type, "units": units, **options}


def other_units(draw: Draw, task: Task, *unlike: int) -> int:
    """The size of a further layer."""
    taken = {*task.sizes.values(), 2 * task.units, *unlike}
    return draw.rng.pick([size for size in UNITS if size not in taken and size <= max(task.units, 24)])


def stack(draw: Draw, task: Task) -> list[Table]:
    return [recurrent(draw, task.units, return_sequences=True), recurrent(draw, other_units(draw, task))]


def text_network(draw: Draw, task: Task) -> list[Table]:
    """An embedding, then a bidirectional layer under a plain one."""
    embedding = {"type": "embedding", "vocab": draw.rng.pick((500, 1000, 2000, 5000, 8000)), "units": task.features}
    first, second = stack(draw, task)
    return [embedding, first | {"bidirectional": True}, second]
