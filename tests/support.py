import json
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def cases(name):
    lines = (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def flat(value):
    return [entry for inner in value for entry in flat(inner)] if isinstance(value, list) else [value]


def stored(folder):
    return json.loads((Path(folder) / "teacher" / "quiz.json").read_text(encoding="utf-8"))
