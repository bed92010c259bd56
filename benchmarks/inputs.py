"""Seeded inputs for the benchmarks."""

import csv
import json
import random
from pathlib import Path

from lstm_sym import Quiz
from lstm_sym.answers.kinds import kind_of
from lstm_sym.document.messages import messages

ROOT = Path(__file__).resolve().parent.parent


def roster(students):
    path = Path(f"roster-{students}.csv")
    path.write_text(
        "NIM,Nama,Kelas\n" + "".join(f"{13500000 + each},Student {each},K{each % 4}\n" for each in range(students))
    )
    return path


def responses(folder, share_right):
    """A wrong answer is a known mistake or a slip in one digit, so that diagnosis and follow-through both run."""
    rng, say, sheets = random.Random(1), messages("en"), Quiz.load(folder).sheets

    def typed(part):
        right = kind_of(part).show_key(say).strip("$")
        if rng.random() < share_right:
            return right
        if part.mistakes and rng.random() < 0.5:
            return str(rng.choice(part.mistakes).answer).replace("'", "")
        return "".join(str(rng.randrange(10)) if each.isdigit() and rng.random() < 0.5 else each for each in right)

    path = Path(f"{folder}-{share_right}.csv")
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ([sheet.id, *map(typed, sheet.parts)] for sheet in sheets)
        csv.writer(file).writerows([["student", *(part.id for part in sheets[0].parts)], *rows])
    return path


def lstm_problem(timesteps, units, backward=True):
    rng = random.Random(1)

    def numbers(*shape):
        return [numbers(*shape[1:]) for _ in range(shape[0])] if shape else round(rng.uniform(-0.5, 0.5), 2)

    shapes = {"Wx": (units, 1), "Wh": (units, units), "b": (units,)}
    weights = {kind + gate: numbers(*shape) for kind, shape in shapes.items() for gate in "fico"}
    training = {"targets": numbers(units), "learning_rate": 0.1} if backward else {}
    return {"x": numbers(timesteps, 1), "layers": [{"type": "lstm", "weights": weights}], **training}


def as_file(problem):
    path = Path(f"problem-{len(json.dumps(problem))}.json")
    path.write_text(json.dumps(problem))
    return path


def typed_cases():
    return [
        json.loads(line) for line in (ROOT / "tests/cases/typed-answers.jsonl").read_text(encoding="utf-8").splitlines()
    ]
