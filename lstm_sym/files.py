"""Reading the user's TOML and JSON files into checked structures."""

import io
import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from lstm_sym import limits
from lstm_sym.errors import InputError, unknown

Shape = TypeVar("Shape", bound=msgspec.Struct)

_PASTED = {
    "\xa0\u202f": "retype the no-break space there as a plain one",
    "“”‘’": 'retype the curly quotation marks as plain ones (")',
    "−–": "retype the dash there as a plain minus (-)",
    "`": "delete the ``` lines",
}


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"is larger than the limit of {limit // 10**6} MB")
    return content


def read_text(path: Path) -> str:
    content = read_bytes(path)
    try:
        return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeDecodeError:
        raise InputError("is not Unicode text; save it as UTF-8") from None


def read_table(path: Path) -> Any:
    """The contents of a .json file, or of any other file as TOML."""
    return parse_table(read_text(path), is_json=path.suffix.lower() == ".json")


def parse_table(text: str, is_json: bool) -> Any:
    language = "JSON" if is_json else "TOML"
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"is not valid {language}: {error}{_hint(text, str(error))}") from None
    except RecursionError:
        raise InputError("is nested too deeply") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two values and say nothing."""
    table = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key '{key[:80]}' is given twice")
        table[key] = value
    return table


def _hint(text: str, error: str) -> str:
    """Names what pasting leaves at the faulty place, which an editor hardly shows."""
    place = re.search(r"line (\d+),? column (\d+)", error)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return next((f"; {hint}" for characters, hint in _PASTED.items() if found and found in characters), "")


def checked(table: Any, shape: type[Shape]) -> Shape:
    """`table` as a `shape`, or an error that names the faulty key."""
    if not isinstance(table, dict):
        raise InputError("must be a table of keys and values")
    for key in table:
        if key not in shape.__struct_encode_fields__:
            raise unknown("key", key, shape.__struct_encode_fields__)
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        raise InputError(re.sub(r"(.*) - at `\$\.(.*)`", r"\2: \1", str(error))) from None
