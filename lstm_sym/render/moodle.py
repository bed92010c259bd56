"""Moodle XML: a category for each exercise, holding a cloze question for each version."""

import base64
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from math import lcm

from lstm_sym.document.blocks import Block, Figure, Text
from lstm_sym.document.online import Choice, Number, OnlineQuestion
from lstm_sym.render import prose
from lstm_sym.render.pdf import picture
from lstm_sym.render.templating import Spelt, Templates, figure_name


def _inside_blank(text: Text) -> str:
    """Moodle decodes entities once inside a blank, so HTML's own are escaped again."""
    html = prose.PLATFORM(text).replace("&", "&amp;").replace("}", "\\}").replace("#", "\\#").replace("~", "&#126;")
    return html.replace("\n", " ")


def _range(low: Decimal, high: Decimal) -> str:
    return f"{(low + high) / 2:f}:{(high - low) / 2:f}"


def _numerical(number: Number, weight: int) -> Spelt:
    wrong = "".join(f"~%0%{_range(low, high)}#{_inside_blank(feedback)}" for low, high, feedback in number.wrong)
    return Spelt(f"{{{weight}:NUMERICAL:={_range(number.low, number.high)}{wrong}}}")


def _choice(choice: Choice, weight: int) -> Spelt:
    options = (
        ("=" if place == choice.right else "%0%")
        + _inside_blank(text)
        + (f"#{_inside_blank(feedback)}" if feedback else "")
        for place, (text, feedback) in enumerate(choice.options)
    )
    return Spelt(f"{{{weight}:MCV:{'~'.join(options)}}}")


def _weights(question: OnlineQuestion) -> list[int]:
    """Of one blank of each part. Moodle takes only whole numbers, so all are scaled alike."""
    shares = [
        Fraction(part.points).limit_denominator(10_000) / max(1, sum(map(len, part.numbers))) for part in question.parts
    ]
    scale = lcm(*(share.denominator for share in shares))
    return [int(share * scale) for share in shares]


def moodle_question(question: OnlineQuestion, templates: Templates) -> str:
    def html(blocks: list[Block], **context: object) -> tuple[str, dict[str, str]]:
        files = {}

        def image(figure: Figure) -> str:
            name = f"{figure_name(figure)}.png"
            files[name] = base64.b64encode(picture(figure)).decode()
            return f"@@PLUGINFILE@@/{name}"

        return templates.fill(
            "platform", "moodle-text.j2", blocks=blocks, image=image, numerical=_numerical, choice=_choice, **context
        ), files

    parts = list(zip(question.parts, _weights(question), strict=True))
    is_essay = not any(part.numbers or part.choice for part in question.parts)
    texts = {"text": html(question.statement, parts=parts), "solution": html(question.solution, parts=[])}
    return templates.fill("xml", "moodle-question.j2", question=question, is_essay=is_essay, **texts)


def moodle_file(title: str, categories: Mapping[str, Iterable[str]], templates: Templates) -> bytes:
    """`categories` holds questions that are already XML."""

    def path(name: str) -> str:
        # A lone slash would start a subcategory.
        return "/".join(["$course$", "top", *(each.strip("/ ").replace("/", "//") for each in (title, name))])

    named = {path(name): map(Spelt, questions) for name, questions in categories.items()}
    return templates.fill("xml", "moodle.j2", categories=named).encode()
