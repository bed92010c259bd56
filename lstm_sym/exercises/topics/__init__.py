"""Every topic. A module is imported only when its topic is wanted."""

from functools import cache
from importlib import import_module

from lstm_sym.errors import unknown
from lstm_sym.exercises.forms import Topic

TOPICS = (
    "parameters",
    "formula",
    "shapes",
    "equations",
    "forward",
    "keras",
    "concepts",
    "history",
    "backprop",
    "find-the-error",
)
# Open questions need a person to mark them, so only a blueprint can ask for them.
BLUEPRINT_TOPICS = (*TOPICS, "explain")
ALL_TOPICS = (*BLUEPRINT_TOPICS, "own")


@cache
def topic_named(name: str, among: tuple[str, ...] = ALL_TOPICS) -> Topic:
    if name.strip().lower() not in among:
        raise unknown("topic", name, among)
    topic: Topic = import_module(f"{__name__}.{name.strip().lower().replace('-', '_')}").TOPIC
    return topic
