"""Writes a QTI 1.2 package for Canvas: a pool for each exercise, in which each number or choice is a question.

Canvas compares the blanks of a multi-blank question as strings, so a number must be a question of its own.
"""

import hashlib
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from lstm_sym.document.blocks import Block, Figure, Paragraph, Picture
from lstm_sym.document.online import NumberBlank, OnlinePart, OnlineQuestion
from lstm_sym.render import prose
from lstm_sym.render.pdf import picture
from lstm_sym.render.templating import Markup, Templates, figure_name

_CANVAS_DECIMALS = 4


class QtiItems(NamedTuple):
    """The questions that one version of an exercise becomes, each worth `points`."""

    xml: list[str]
    points: float
    pictures: dict[str, bytes]


def _ident(*contents: object) -> str:
    """An id that is the same for the same contents."""
    return "q" + hashlib.sha256(repr(contents).encode()).hexdigest()[:24]


def _asks(part: OnlinePart, say: Callable[..., str]) -> Iterator[tuple[str, str, NumberBlank | None]]:
    """Splits a part into questions, and yields the end of each one's title, its prompt, and its range."""
    if not part.numbers:
        yield part.label, part.prompt, None
    for row, numbers in enumerate(part.numbers, 1):
        for column, number in enumerate(numbers, 1):
            title, prompt = part.label, _as_instruction(part.prompt, say)
            axes = ((row, len(part.numbers)), (column, len(numbers)))
            if place := ",".join(str(index) for index, length in axes if length > 1):
                title += f" [{place}]"
                prompt += f" {say('online.entry', place=place)}"
            # Canvas would round a longer range, and so change what counts as right.
            shift = max(0, -int(number.low.as_tuple().exponent) - _CANVAS_DECIMALS)
            if shift:
                prompt += f" {say('online.scaled', factor=10**shift)}"
            key, low, high = (value.scaleb(shift) for value in (number.key, number.low, number.high))
            yield title, prompt, NumberBlank(key, low, high, [])


def _options(part: OnlinePart) -> object:
    offered = part.choice or part.ticks
    return offered.options if offered else None


def _as_instruction(prompt: str, say: Callable[..., str]) -> str:
    """Makes a sentence of a prompt that is only a symbol: $h$ → Compute $h$."""
    pieces = prose.pieces(prompt)
    if [piece.kind for piece in pieces] == ["maths"]:
        return say("online.compute", name=prompt)
    return prompt


def qti_items(question: OnlineQuestion, say: Callable[..., str], templates: Templates) -> QtiItems:
    """Turns one version of an exercise into questions, which share its points equally."""
    pictures = {}

    def image(figure: Figure) -> str:
        name = f"figures/{figure_name(figure)}.png"
        pictures[name] = picture(figure)
        return f"%24IMS-CC-FILEBASE%24/{name}"

    def attached(block: Picture) -> str:
        pictures[f"figures/{block.name}"] = block.content
        return f"%24IMS-CC-FILEBASE%24/figures/{block.name}"

    def html(blocks: list[Block]) -> str:
        return templates.fill("platform", "text.j2", blocks=blocks, image=image, picture_source=attached)

    statement, solution = html(question.statement), html(question.solution)
    asks = [(part, *ask) for part in question.parts for ask in _asks(part, say)]
    points = sum(part.points for part in question.parts) / len(asks)
    xml = [
        templates.fill(
            "xml",
            "qti-item.j2",
            # Canvas can replace a question of an earlier import that has the same id.
            ident=_ident(question.name, title, statement, prompt, _options(part)),
            title=f"{question.name} ({title})",
            points=round(points, 4),
            text=statement + html([Paragraph(prompt)]),
            solution=solution,
            number=number,
            choice=part.choice,
            ticks=part.ticks,
            html=prose.PLATFORM,
        )
        for part, title, prompt, number in asks
    ]
    return QtiItems(xml, round(points, 4), pictures)


def qti_package(
    title: str, minutes: int | None, pools: Mapping[str, Iterable[QtiItems]], templates: Templates
) -> bytes:
    """The zip file to import. `pools` holds each exercise's versions, from `qti_items`."""
    versions = {name: list(items) for name, items in pools.items()}
    pictures = {
        name: content for each in versions.values() for items in each for name, content in items.pictures.items()
    }
    sections = [
        (_ident(name), name, len(each[0].xml), each[0].points, [Markup(item) for items in each for item in items.xml])
        for name, each in versions.items()
    ]
    ident = _ident(title, [each[0].xml for each in versions.values()])
    files = {
        "imsmanifest.xml": templates.fill("xml", "qti-manifest.j2", ident=ident, pictures=list(pictures)).encode(),
        f"{ident}/{ident}.xml": templates.fill(
            "xml", "qti.j2", ident=ident, title=title, minutes=minutes, sections=sections
        ).encode(),
        # This makes the quiz a graded one. Its settings replace those above, even where it has none.
        f"{ident}/assessment_meta.xml": templates.fill(
            "xml", "qti-meta.j2", ident=ident, title=title, minutes=minutes
        ).encode(),
    }
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, content in (files | pictures).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return package.getvalue()
