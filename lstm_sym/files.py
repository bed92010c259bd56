"""Reading the user's TOML and JSON files into checked structures."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from lstm_sym import limits
from lstm_sym.errors import InputError, unknown

Shape = TypeVar("Shape", bound=msgspec.Struct)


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
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError("is not Unicode text; save it as UTF-8") from None


def read_table(path: Path) -> Any:
    """The contents of a .json file, or of any other file as TOML."""
    text = read_text(path)
    language, parse = ("JSON", json.loads) if path.suffix.lower() == ".json" else ("TOML", tomllib.loads)
    try:
        return parse(text)
    except ValueError as error:
        raise InputError(f"is not valid {language}: {error}") from None
    except RecursionError:
        raise InputError("is nested too deeply") from None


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
