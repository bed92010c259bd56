"""Writing files so that a result is whole or absent, and nothing already there is overwritten."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from lstm_sym.errors import InputError

# A run that is killed outright leaves one of these behind. It holds nothing of value.
_STAGING = ".lstm-quiz-unfinished-"


def new_folder_name(stem: str) -> Path:
    name = f"{stem}-{time.strftime('%Y-%m-%d-%H%M%S')}"
    paths = (Path("output", f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(path for path in paths if not path.exists())


def require_empty(folder: Path) -> None:
    with _explained(folder):
        if folder.exists() and (
            not folder.is_dir() or any(not each.name.startswith(_STAGING) for each in folder.iterdir())
        ):
            raise InputError(f"{folder}: already exists and is not an empty folder; name a new or empty one")


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror or error}") from None


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose contents become part of `folder` if all goes well. Existing files are kept."""
    with _explained(folder):
        beside = folder if folder.is_dir() else folder.parent
        beside.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=_STAGING, dir=beside))
        try:
            (scratch / "files").mkdir()
            yield scratch / "files"
            _merge(scratch / "files", folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _merge(source: Path, target: Path) -> None:
    if not os.path.lexists(target):
        source.rename(target)
    elif source.is_dir():
        for each in sorted(source.iterdir(), reverse=True):
            _merge(each, target / each.name)


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
