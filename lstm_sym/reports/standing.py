"""How far a student's mark has got: the `status` column of marks.csv."""

from enum import StrEnum

from lstm_sym.marking.results import SheetResult, Status


class Standing(StrEnum):
    """Whether a student's mark is final, and if not, why."""

    FINAL = "final"
    TO_REVIEW = "to review"  # it has a mark, in which unreadable answers count 0
    INCOMPLETE = "incomplete"
    HELD = "held"
    NOT_MARKED = "not marked"  # held, with no paper to mark it against
    ABSENT = "absent"
    NO_RESPONSE = "no response"  # absent, with no row either


DID_NOT_SIT = (Standing.ABSENT, Standing.NO_RESPONSE)


def standing_of(result: SheetResult) -> Standing:
    if result.absent:
        return Standing.ABSENT
    if not result.complete:
        return Standing.HELD if result.held else Standing.INCOMPLETE
    has_unreadable = any(part.status == Status.UNREADABLE for part in result.parts.values())
    return Standing.TO_REVIEW if has_unreadable else Standing.FINAL
