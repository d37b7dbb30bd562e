"""Atomic writes, and `.npz` reads whose every failure names the file."""

import contextlib
import itertools
import logging
import os
import stat
import time
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from gymzoo.errors import InputError

logger = logging.getLogger("gymzoo")

PathLike = str | os.PathLike[str]
MAX_UNPACKED_BYTES = 2**34
BLOCK = 2**20
DRAFTS = ".*.gymzoo-draft"
PENDING_SUFFIX = ".pending"
RETRY_DELAYS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
"""Seconds between attempts to replace a file, which Windows denies while a reader has it open."""


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must name a file, not {path!r}")
    return Path(path)


@contextlib.contextmanager
def replacing(path: PathLike, *, allow_pending: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk.

    If another program keeps `path` open, raise an InputError. With `allow_pending`, write
    `path` + PENDING_SUFFIX instead, which `read_arrays` and `read_text` then read in its place.
    Do not pass it for a file that is appended to or opened in another way.
    """
    path = as_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.gymzoo-draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        pending_path = _get_pending_path(path)
        if _try_replace(draft, path):
            with contextlib.suppress(OSError):  # absent, or open and now older than path
                pending_path.unlink()
        elif allow_pending and _try_replace(draft, pending_path):
            message = "Cannot replace %s while another program has it open; wrote %s instead."
            logger.warning(message, path, pending_path.name)
        else:
            raise InputError(
                f"cannot replace {path}: permission denied; close any program that has it open"
            )
    finally:
        draft.unlink(missing_ok=True)


def _try_replace(source: Path, target: Path) -> bool:
    """Return False if renaming `source` to `target` is still denied after RETRY_DELAYS."""
    for delay in (0, *RETRY_DELAYS):
        time.sleep(delay)
        try:
            source.replace(target)
        except PermissionError:
            if not target.is_file():
                raise
        else:
            return True
    return False


def _get_pending_path(path: Path) -> Path:
    return path.with_name(path.name + PENDING_SUFFIX)


def _find_latest_path(path: PathLike) -> Path:
    """Return the pending replacement of `path`, unless `path` has been written or removed since."""
    path = as_path(path)
    with contextlib.suppress(OSError, ValueError):  # either is absent, or path has no name
        pending_path = _get_pending_path(path)
        status = pending_path.lstat()  # a link could lead outside a run folder
        if stat.S_ISREG(status.st_mode) and status.st_mtime_ns >= path.stat().st_mtime_ns:
            return pending_path
    return path


def read_arrays(path: PathLike) -> dict[str, np.ndarray]:
    with _find_latest_path(path).open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                assert archive.zip is not None
                size = sum(member.file_size for member in archive.zip.infolist())
                if size <= MAX_UNPACKED_BYTES:
                    return {name: np.asarray(archive[name]) for name in archive.files}
        except (
            zipfile.BadZipFile,
            zlib.error,
            OSError,
            EOFError,
            ValueError,
            RuntimeError,
            MemoryError,
        ) as error:
            raise InputError(
                f"{path} is truncated, damaged or not an .npz file ({error})"
            ) from None
    raise InputError(f"{path} unpacks to {size:,} bytes; the limit is {MAX_UNPACKED_BYTES:,}")


def read_text(path: PathLike, limit: int, errors: str = "strict") -> str:
    """UTF-8 text of at most `limit` characters, with or without a byte-order mark."""
    try:
        with _find_latest_path(path).open(encoding="utf-8-sig", errors=errors) as file:
            blocks = iter(lambda: file.read(BLOCK), "")  # one read would reserve the whole limit
            text = "".join(itertools.islice(blocks, limit // BLOCK + 1))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > limit:
        raise InputError(f"{path} is past the limit of {limit:,} characters")
    return text


@contextlib.contextmanager
def damage_reported(path: PathLike) -> Iterator[None]:
    """Turns whatever a malformed file provokes into an error that names it."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"cannot load {path}: it lacks the entry {error}") from error
    except (
        ValueError,
        TypeError,
        IndexError,
        AttributeError,
        AssertionError,
        OverflowError,
        RecursionError,
    ) as error:
        raise InputError(f"cannot load {path}: {error}") from error


def require_inside(folder: Path, names: Iterable[str]) -> None:
    """Refuse a name in the folder that is a link leading outside it, or is no regular file."""
    home = os.path.realpath(folder)
    for path in (folder / name for name in names):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(home):
            raise InputError(f"{path} is a link that leads outside {folder}; remove it")
        if os.path.lexists(path) and not path.is_file():
            raise InputError(f"{path} is not a regular file; remove it")
