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


@cache
def topic_named(name: str) -> Topic:
    if name.strip().lower() not in TOPICS:
        raise unknown("topic", name, TOPICS)
    topic: Topic = import_module(f"lstm_sym.exercises.{name.strip().lower().replace('-', '_')}").TOPIC
    return topic
