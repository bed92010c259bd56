"""What the lecturer is told about a class's responses. Students never see these."""

from typing import Literal, NamedTuple

NoticeKind = Literal[
    "other-quiz",
    "name-mismatch",
    "shared-sheet",
    "matches-other-sheet",
    "unknown-student",
    "unknown-sheet",
    "unused-ruling",
    "missing-student",
    "missing-column",
    "unknown-column",
    "repeat",
    "conflict",
    "no-answers",
]


class Notice(NamedTuple):
    kind: NoticeKind
    student: str
    message: str
