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

Schema = TypeVar("Schema", bound=msgspec.Struct)

# Characters that pasting from a document or a chat leaves behind, and how to mend each.
_PASTED = {
    "\xa0\u202f": "retype the no-break space there as a plain one",
    "“”‘’": 'retype the curly quotation marks as plain ones (")',
    "−–": "retype the dash there as a plain minus (-)",
    "`": "delete the ``` lines",
}


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    """Reads a file of at most `limit` bytes. Its errors leave out the path, which `located` adds."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"is larger than the limit of {limit // 10**6} MB")
    return content


def read_text(path: Path) -> str:
    """Reads a text file in UTF-8, UTF-16 or UTF-32."""
    content = read_bytes(path)
    try:
        return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeDecodeError:
        raise InputError("is not Unicode text; save it as UTF-8") from None


def read_table(path: Path) -> Any:
    """The contents of a .json file, or of any other file as TOML."""
    return parse_table(read_text(path), is_json=path.suffix.lower() == ".json")


def parse_table(text: str, is_json: bool) -> Any:
    """Parses JSON or TOML text. A syntax error becomes an InputError."""
    language = "JSON" if is_json else "TOML"
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"is not valid {language}: {error}{_hint(text, str(error))}") from None
    except RecursionError:
        raise InputError("is nested too deeply") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Builds a JSON object, refusing a repeated key. JSON would keep the last value and say nothing."""
    table = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key '{key[:80]}' is given twice")
        table[key] = value
    return table


def _hint(text: str, error: str) -> str:
    """Names what pasting leaves at the faulty place, which an editor hardly shows."""
    place = re.search(r"line (\d+),? column (\d+)", error)
    if not place:
        return ""
    line, column = int(place[1]), int(place[2])
    character = text.split("\n")[line - 1][column - 1 :][:1]
    for characters, hint in _PASTED.items():
        if character and character in characters:
            return f"; {hint}"
    return ""


def checked(table: object, schema: type[Schema]) -> Schema:
    """Converts a parsed table to the struct `schema`, or raises an error that names the faulty key."""
    if not isinstance(table, dict):
        raise InputError("must be a table of keys and values")
    for key in table:
        if key not in schema.__struct_encode_fields__:
            raise unknown("key", key, schema.__struct_encode_fields__)
    try:
        return msgspec.convert(table, schema)
    except msgspec.ValidationError as error:
        raise InputError(re.sub(r"(.*) - at `\$\.(.*)`", r"\2: \1", str(error))) from None
