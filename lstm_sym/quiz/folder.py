"""Writing files so that a result is whole or absent, and nothing already there is overwritten."""

import hashlib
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
_MANIFEST = ".written-by-lstm-quiz"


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


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Two runs that each rewrote quiz.json would lose one's students."""
    lock = folder / f"{_STAGING}lock"
    with _explained(folder):
        try:
            lock.touch(exist_ok=False)
        except FileExistsError:
            raise InputError(f"{folder}: another run is changing it; if none is, delete {lock}") from None
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def write_new(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    if os.path.lexists(path):
        raise InputError(f"{path}: already exists; name a new file")
    with staged(path.parent) as scratch:
        write(scratch / path.name, content)


def replace_file(path: Path, content: bytes) -> None:
    """A reader finds the old contents or the new, never a part."""
    with staged(path.parent) as scratch:
        write(scratch / path.name, content)
        (scratch / path.name).replace(path)


def _digests(folder: Path) -> set[str]:
    files = (path for path in folder.rglob("*") if not path.is_dir() and path.name not in (_MANIFEST, ".DS_Store"))
    return {f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(folder).as_posix()}" for path in files}


def _is_untouched(folder: Path) -> bool:
    """Whether it holds only what `rewritten` put there, as it was put."""
    manifest = folder / _MANIFEST
    return manifest.is_file() and _digests(folder) <= set(
        manifest.read_text(encoding="utf-8", errors="replace").splitlines()
    )


def free_or_own(folder: Path) -> Path:
    """`folder`, or else folder-2, folder-3, … if a person has changed it."""
    with _explained(folder):
        paths = (folder.with_name(f"{folder.name}-{number}") if number > 1 else folder for number in count(1))
        return next(path for path in paths if not path.exists() or _is_untouched(path))


@contextmanager
def rewritten(folder: Path) -> Iterator[Path]:
    """Like `staged`, for a folder that is new, empty, or untouched since the last time."""
    with _explained(folder):
        stale = list(folder.iterdir()) if _is_untouched(folder) else []
    if not stale:
        require_empty(folder)
    with staged(folder) as scratch:
        yield scratch
        write(scratch / _MANIFEST, "\n".join(sorted(_digests(scratch))).encode())
        for path in stale:
            path.rename(scratch.parent / f"old-{path.name}")
