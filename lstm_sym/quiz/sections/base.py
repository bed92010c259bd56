"""What all kinds of section share."""

from typing import Annotated

import msgspec

from lstm_sym.quiz.blueprint import ShortText
from lstm_sym.quiz.planning import Request

Points = Annotated[float, msgspec.Meta(ge=0.1, le=1000)]
Minutes = Annotated[int, msgspec.Meta(ge=1, le=1000)]


class Section(msgspec.Struct):
    title: ShortText = ""
    points: Points | None = None


def own_request(section: Section, form: str, contents: msgspec.Struct) -> Request:
    """A request for one exercise that the lecturer wrote."""
    return Request(
        topics=["own"],
        forms=[form],
        count=1,
        points=section.points,
        title=section.title,
        own=msgspec.to_builtins(contents),
    )
