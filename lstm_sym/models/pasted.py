"""Parsing code as people paste it. Cleaning keeps every line in its place, so messages name the right one."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from textwrap import dedent

from lstm_sym import limits
from lstm_sym.errors import InputError

_TYPOGRAPHY = str.maketrans("‘’“”\u00a0", "''\"\" ", "\u200b\ufeff")
_FENCE = re.compile(r"\s*(?:```+|~~~+)\s*(\w*)")
_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.:?|In \[\d*\]:)(?: |$)")
_MAGIC = re.compile(r"^(\s*)(?:%time +|(%%?[a-zA-Z].*|![^=].*))")
# Beside fences or prompts most lines are prose or output, but dropping one that is code could change the count.
_CODE = re.compile(r"\s*(?:[\w.]+\(|[\w.\[\]'\", ]+?[-+*/]?=[^=]|[\])]|(?:if|else|for|while|def|class)\b.*:$)|\s.*,$")


def parse(text: str) -> ast.Module:
    if len(text) > limits.SOURCE_CHARACTERS:
        raise InputError(f"is longer than the limit of {limits.SOURCE_CHARACTERS:,} characters; keep only the model")
    if "\0" in text:
        raise InputError("is not Python source: it holds null bytes")
    try:
        with warnings.catch_warnings(action="ignore"):
            # Valid Python is left alone: its docstrings may hold fences and prompts.
            with suppress(SyntaxError):
                return ast.parse(text)
            return ast.parse(_cleaned(text))
    except SyntaxError as error:
        raise InputError(f"line {error.lineno}: is not valid Python: {error.msg}") from None
    except ValueError:
        raise InputError("is not Unicode text; save it as UTF-8") from None
    except MemoryError:  # how the parser reports that its own stack is full
        raise InputError("is nested too deeply") from None


def _cleaned(text: str) -> str:
    lines = list(_without_fences(re.split(r"\r\n?|\n", text.translate(_TYPOGRAPHY))))
    if any(line.lstrip().startswith((">>>", "In [")) for line in lines):
        lines = [line[prompt.end() :] if (prompt := _PROMPT.match(line)) else _if_code(line) for line in lines]
    lines = ["" if line.lstrip().startswith("#") and '"""' not in line else _without_magic(line) for line in lines]
    return dedent("\n".join(lines))


def _without_fences(lines: list[str]) -> Iterator[str]:
    fences = sum(bool(_FENCE.match(line)) for line in lines)
    language: str | None = None
    for line in lines:
        if fence := _FENCE.match(line):
            language = fence[1].lower() if language is None else None
            yield ""
        elif fences < 2 or (language is not None and re.match(r"$|i?py", language)):
            yield line
        else:
            yield _if_code(line) if language is None else ""


def _if_code(line: str) -> str:
    return line if _CODE.match(line[:200]) else ""


def _without_magic(line: str) -> str:
    # An indented one may be all that its block holds.
    return _MAGIC.sub(lambda magic: magic[1] + ("pass" if magic[1] and magic[2] else ""), line)
