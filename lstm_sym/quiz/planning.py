"""Choosing what each exercise of a sheet is, before any numbers are drawn."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import count as counting
from typing import Any, NamedTuple

from msgspec.structs import replace

from lstm_sym.errors import InputError
from lstm_sym.exercises.forms import EASY, HARD, LEVELS, MEDIUM, Form, Stream, equations_fact, novelty_fact
from lstm_sym.exercises.model import DIFFICULTIES
from lstm_sym.exercises.topics import ALL_TOPICS, topic_named
from lstm_sym.networks.cell import Declaration
from lstm_sym.networks.cell_file import find_cell, stored_cell
from lstm_sym.networks.cells import LSTM, RNN
from lstm_sym.quiz.stored import Slot

DEFAULT_COUNT = 20


@dataclass(frozen=True)
class Request:
    """Empty or None means: as the default sheet would."""

    topics: Sequence[str] = ()
    forms: Sequence[str] = ()
    cells: Sequence[Declaration] = ()
    level: int | None = None
    count: int | None = None
    pinned: dict[str, tuple[int, int]] = field(default_factory=dict)
    points: float | None = None
    title: str = ""
    own: dict[str, Any] = field(default_factory=dict)


class Shortage(InputError):
    """Too few exercises are left for a request."""


class _Want(NamedTuple):
    topic: str
    level: int
    forms: tuple[str, ...] = ()
    cell: Declaration = LSTM


# The default sheet. The first five are the course's five questions, so that a short sheet has them too.
_COURSE = (
    _Want("equations", EASY, ("order",)),
    _Want("keras", MEDIUM, ("complete",)),
    _Want("parameters", EASY, ("keras",)),
    _Want("formula", EASY, ("factor",)),
    _Want("history", MEDIUM, ("lineage",)),
    _Want("forward", EASY, ("one-step",)),
    _Want("concepts", EASY, ("carried",)),
    _Want("forward", HARD, ("steps",)),
    _Want("parameters", MEDIUM, ("against",)),
    _Want("formula", MEDIUM, ("write",)),
    _Want("forward", MEDIUM, ("classify",), RNN),
    _Want("parameters", MEDIUM, ("description", "pytorch")),
    _Want("shapes", EASY),
    _Want("forward", EASY, ("gates",)),
    _Want("keras", EASY, ("read",)),
    _Want("parameters", EASY, ("doubling", "by-weight")),
    _Want("forward", MEDIUM, ("predict",)),
    _Want("parameters", HARD, ("find-units",)),
    _Want("concepts", MEDIUM, ("held", "choice", "statements")),
    _Want("parameters", HARD, ("description", "keras", "bidirectional", "encoder-decoder")),
)


def form_of(slot: Slot) -> Form:
    return next(form for form in topic_named(slot.topic).forms if form.name == slot.form)


def cells_of(slot: Slot) -> Sequence[Declaration]:
    """Those whose equations the exercise relies on."""
    if slot.own:
        from lstm_sym.exercises import own

        return own.cells_of(slot.own)
    return form_of(slot).cells(find_cell(slot.cell, None))


def _needs_printing(form: Form, cell: Declaration) -> list[Declaration]:
    return [each for each in form.cells(cell) if not each.memorised]


class Planner:
    """Remembers what the sheet asks and prints so far, so that no exercise repeats or answers another."""

    def __init__(self, seed: str, retired: Set[str] = frozenset()) -> None:
        self.seed = seed
        self.asked: set[str] = set()
        self.printed: set[str] = set()
        self.retired = retired  # asked on earlier quizzes
        self._uses: Counter[tuple[str, str]] = Counter()

    def plan(self, request: Request, section: int = 1) -> list[Slot]:
        """From easy to hard."""
        slots: list[Slot] = []
        for wants in _rounds(request):
            before = len(slots)
            for want in wants:
                if len(slots) == (request.count or DEFAULT_COUNT):
                    return _sorted(slots, request)
                if slot := self._fill(want, request, f"{section}.{len(slots) + 1}"):
                    slots.append(slot)
            if len(slots) == before:
                break
        if request.count or not slots:
            advice = ". If an earlier section took them, move this one above it" * (section > 1)
            raise Shortage(_shortage(request, len(slots)) + advice)
        return _sorted(slots, request)

    def replan(self, slot: Slot, request: Request) -> Slot:
        """New numbers for an exercise; for one that asks a fact, another fact if any is free."""
        stream = f"{slot.stream}'"
        want = _Want(slot.topic, slot.level, (slot.form,), find_cell(slot.cell, None))
        other = self._fill(want, request, stream) if slot.subject else None
        return other or replace(slot, stream=stream)

    def _fill(self, want: _Want, request: Request, stream: str) -> Slot | None:
        """The wanted form, cell and level, or else the nearest that is still free."""
        rng = Stream(self.seed, "form", stream)
        forms = [form for form in topic_named(want.topic).forms if form.name in (request.forms or [form.name])]
        nearest = sorted(LEVELS, key=lambda level: abs(level - want.level))
        for level in nearest if request.level is None else [request.level]:
            for cell in dict.fromkeys([want.cell, *(request.cells or (LSTM, RNN))]):
                free = {form.name: self._free_subjects(form, cell, level) for form in forms}
                usable = [
                    form
                    for form in forms
                    if free[form.name] and (form.levels or form.name in (*want.forms, *request.forms))
                ]
                if not request.topics:  # the default sheet brings in no cell that was not asked for
                    usable = [form for form in usable if set(_needs_printing(form, cell)) <= {cell}]
                if usable:
                    form = min(
                        rng.shuffled(usable),
                        key=lambda form: (form.name not in want.forms, self._uses[want.topic, form.name]),
                    )
                    subject = rng.pick(free[form.name])
                    self._uses[want.topic, form.name] += 1
                    self.asked |= {subject, *form.also_asks} - {""}
                    self.printed |= _prints(form, cell)
                    return Slot(
                        stream,
                        want.topic,
                        form.name,
                        level,
                        stored_cell(cell),
                        subject,
                        request.pinned,
                        request.points,
                        own=request.own,
                    )
        return None

    def _free_subjects(self, form: Form, cell: Declaration, level: int) -> list[str]:
        taken = self.asked | self.printed | self.retired
        if level not in (form.levels or LEVELS) or not form.suits(cell):
            return []
        if _prints(form, cell) & self.asked or taken.intersection(form.also_asks):
            return []
        return [subject for subject in form.subjects(cell, level) if subject not in taken] if form.subjects else [""]


def _prints(form: Form, cell: Declaration) -> set[str]:
    facts = set(form.prints(cell) if form.prints else ())
    for each in _needs_printing(form, cell):
        facts |= {equations_fact(each), novelty_fact(each.name)}
    return facts


def _rounds(request: Request) -> Iterator[list[_Want]]:
    cells = request.cells or (LSTM, LSTM, LSTM, RNN)
    # Topics that print facts choose first: those that ask facts have others to fall back on.
    topics = sorted(
        request.topics, key=lambda name: (not any(form.prints for form in topic_named(name).forms), name == "history")
    )
    for turn in counting():
        if topics:
            # The cell slips by one after each cycle of levels, so that every cell meets every level.
            yield [
                _Want(topic, (turn + place) % 3, (), cells[(turn + place + turn // (3 * len(cells))) % len(cells)])
                for place, topic in enumerate(topics)
            ]
        else:
            wants = [want._replace(forms=()) if turn else want for want in _COURSE]
            yield (
                [want._replace(cell=cells[(turn + place) % len(cells)]) for place, want in enumerate(wants)]
                if request.cells
                else wants
            )


def _sorted(slots: list[Slot], request: Request) -> list[Slot]:
    first, *rest = sorted(slots, key=lambda slot: (slot.level, ALL_TOPICS.index(slot.topic)))
    return [replace(first, title=request.title), *rest]


def _shortage(request: Request, possible: int) -> str:
    wanted = " and ".join(request.topics) or "these topics"
    wanted += f" in the form {', '.join(request.forms)}" if request.forms else ""
    wanted += f" at {DIFFICULTIES[request.level]} difficulty" if request.level is not None else ""
    wanted += f" for {', '.join(cell.name for cell in request.cells)}" if request.cells else ""
    if not possible:
        return (
            f"there is no exercise on {wanted} that the sheet does not already ask or answer, or an excluded quiz ask; "
            "`lstm-quiz list` shows which topics suit each cell"
        )
    return (
        f"there are only {possible} distinct exercises on {wanted}; "
        f"ask for at most {possible}, or add a topic, a cell or a difficulty"
    )
