"""The exercises that one student was given."""

from collections.abc import Sequence
from dataclasses import dataclass

from lstm_sym.exercises.model import Exercise, Part
from lstm_sym.quiz.stored import Sheet


@dataclass(frozen=True)
class Paper:
    """A printed paper is one whole sheet. A platform may draw each exercise from a different one."""

    versions: Sequence[Sheet]  # the sheet that each exercise comes from

    @classmethod
    def whole(cls, sheet: Sheet, exercises: int) -> "Paper":
        return cls([sheet] * exercises)

    @property
    def version_ids(self) -> tuple[str, ...]:
        return tuple(sheet.id for sheet in self.versions)

    @property
    def label(self) -> str:
        """The sheet's id, or each exercise's if they differ."""
        return self.versions[0].id if len(set(self.version_ids)) == 1 else " ".join(self.version_ids)

    @property
    def exercises(self) -> list[Exercise]:
        # Not cached: a class's papers would then all stay unpacked.
        unpacked = {name: sheet.exercises for name, sheet in {sheet.id: sheet for sheet in self.versions}.items()}
        return [unpacked[sheet.id][place] for place, sheet in enumerate(self.versions)]

    @property
    def parts(self) -> list[Part]:
        return [part for exercise in self.exercises for part in exercise.parts]

    def version_of(self, part_id: str) -> str:
        """The id of the sheet that this part, such as 12b, comes from."""
        return self.versions[int("".join(filter(str.isdigit, part_id))) - 1].id
