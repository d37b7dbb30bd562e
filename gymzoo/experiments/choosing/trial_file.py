"""The finished trials of a search, kept so that it can carry on after a kill."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import files

NAME, LOCK, FORMAT, VERSION = "trials.json", ".tune-lock", "gymzoo-trials", 1


class TrialFile:
    """With no folder it holds the trials in memory alone."""

    def __init__(self, folder: Path | None, search: dict[str, Any]) -> None:
        self.path = None if folder is None else folder / NAME
        self.search = json.loads(json.dumps(search, default=_plain))
        self.trials: list[dict[str, Any]] = []

    @contextlib.contextmanager
    def opened(self, overwrite: bool) -> Iterator[None]:
        if self.path is None:
            yield
            return
        if self.path.parent.is_file():
            raise InputError(f"out must be a folder, but {self.path.parent} is a file")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        files.require_inside(self.path.parent, (NAME, LOCK))
        try:
            lock = filelock.FileLock(self.path.with_name(LOCK)).acquire(timeout=0)
        except filelock.Timeout:
            raise InputError(f"another search is using {self.path.parent}") from None
        with lock:
            if self.path.exists():
                self._read(self.path, overwrite)
            yield

    def add(self, trials: list[dict[str, Any]]) -> None:
        self.trials += trials
        if self.path is not None:
            content = {"format": FORMAT, "version": VERSION, "search": self.search}
            with files.replacing(self.path, allow_pending=True) as file:
                file.write(json.dumps(content | {"trials": self.trials}, default=_plain).encode())

    def _read(self, path: Path, overwrite: bool) -> None:
        with files.damage_reported(path):
            content = json.loads(files.read_text(path, 2**28))
            if content["format"] != FORMAT or content["version"] > VERSION:
                raise InputError("it is not a file of trials that this version can read")
            changed = [name for name in self.search if content["search"][name] != self.search[name]]
            self.trials = [] if overwrite else list(content["trials"])
        if changed and not overwrite:
            raise InputError(
                f"{path.parent} holds a search with another {changed[0]}; choose another folder, "
                "or overwrite it"
            )


def _plain(value: Any) -> Any:
    """A large array's `repr` leaves out its middle, so two could pass for the same."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)
