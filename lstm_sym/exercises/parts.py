"""Parts whose answer is picked or ordered."""

from collections.abc import Collection, Iterable, Sequence
from itertools import permutations

from lstm_sym.document.blocks import Text
from lstm_sym.exercises.forms import Draw
from lstm_sym.exercises.model import LETTERS, Part, WrongAnswer

OPTIONS = 4


def choice(draw: Draw, prompt: Text, right: Text, wrong: Iterable[Text | tuple[Text, str]], why: Text = "") -> Part:
    """The first distinct `wrong` options are used. Each may come with the id of the mistake behind it."""
    causes: dict[Text, str] = {right: ""}
    for option in wrong:
        text, mistake = (option, "") if isinstance(option, str) else option
        causes.setdefault(text, mistake)
    options = draw.rng.shuffled(list(causes)[:OPTIONS])
    mistakes = [
        WrongAnswer(causes[text], letter) for letter, text in zip(LETTERS, options, strict=False) if causes[text]
    ]
    answer = LETTERS[options.index(right)]
    return Part(kind="choice", prompt=prompt, answer=answer, points=1, options=options, mistakes=mistakes, why=why)


def statement(draw: Draw, true: Text, false: Text, why: Text) -> Part:
    is_true = draw.rng.flip()
    return Part(kind="boolean", prompt=true if is_true else false, answer=is_true, points=1, why=why)


def ordering(draw: Draw, prompt: Text, items: Sequence[Text], before: Collection[tuple[int, int]]) -> Part:
    """`items` are in a right order. `before` holds every pair of their places that any right order keeps."""
    shown = draw.rng.shuffled(range(len(items)))
    draw.require(any(shown.index(first) > shown.index(second) for first, second in before))
    letter = {place: LETTERS[index] for index, place in enumerate(shown)}
    return Part(
        kind="order",
        prompt=prompt,
        answer=[letter[place] for place in range(len(items))],
        points=2,
        options=[items[place] for place in shown],
        before=sorted((letter[a], letter[b]) for a, b in permutations(range(len(items)), 2) if (a, b) in before),
    )
