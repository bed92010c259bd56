import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def cases(name):
    lines = (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def flat(value):
    return [entry for inner in value for entry in flat(inner)] if isinstance(value, list) else [value]


def stored(folder):
    return json.loads((Path(folder) / "teacher" / "quiz.json").read_text(encoding="utf-8"))


def slow(*values):
    """One case of a parametrisation that plain `pytest` leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)


def slow_except(values, *quick):
    """Every value as a case, and all but those in `quick` as slow ones."""
    assert all(each in values for each in quick), "a quick case is no longer among the values"
    return [each if each in quick else slow(*each) if isinstance(each, tuple) else slow(each) for each in values]
