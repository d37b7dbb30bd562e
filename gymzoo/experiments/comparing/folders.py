"""Tells the files that a comparison has written from the user's own of the same names."""

import json
from collections.abc import Iterable
from pathlib import Path

from gymzoo.errors import InputError
from gymzoo.experiments.run_folder import LOCK, RunFolder
from gymzoo.inputs import files

DATABASE, DESCRIPTION, MANIFEST = "runs.sqlite", "experiment.json", ".gymzoo-outputs"
MARKS = {
    "results.csv": b"env,agent,seed,mean_return,",
    "rescored.csv": b"env,agent,seed,mean_return,",
    "summary.csv": b"env,agent,fresh_seeds,",
    "failures.csv": b"env,agent,seed,message,",
    "curves.png": b"Matplotlib",
    "curves.svg": b"Matplotlib",
    "curves.csv": b"env,agent,metric,unit,",
}
"""What each output has near its start."""
OF_DATABASE = (f"{DATABASE}-wal", f"{DATABASE}-shm", f"{DATABASE}-journal", DATABASE)
NAMES = (*MARKS, MANIFEST, *OF_DATABASE, DESCRIPTION)
"""Each comes before those that vouch for it, which is the order to delete them in."""
LONGEST_DESCRIPTION, HEAD = 2**28, 8192


def checked(folder: Path) -> set[str]:
    """The files of a comparison in the folder. Refuses it if one of those names is another's."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; choose a folder")
    files.require_inside(folder, (*NAMES, LOCK))
    if RunFolder(folder).exists():
        raise InputError(f"{folder} holds a training run; choose another folder")
    heads = {name: _head(folder / name) for name in NAMES if (folder / name).exists()}
    marked = {name for name, mark in MARKS.items() if mark in heads.get(name, b"")}
    ours = {MANIFEST}
    if _is_described(folder, b"runs (cell, seed, row" in heads.get(DATABASE, b"")):
        ours |= {DESCRIPTION, *OF_DATABASE}
    if MANIFEST in heads:
        ours |= marked & {*heads[MANIFEST].decode(errors="replace").split()}
    elif "curves.csv" in marked:  # version 0.1 wrote no manifest
        ours |= marked
    elif DESCRIPTION in ours:
        ours |= {name for name in marked if name.endswith(".csv")}
    others = [name for name in heads if name not in ours or (folder / name).is_symlink()]
    if (folder / LOCK).is_symlink():
        others.append(LOCK)
    if others:
        raise InputError(
            f"{folder} holds {', '.join(others)}, which no comparison wrote; "
            "move that away, or choose another folder"
        )
    return set(heads)


def claim(folder: Path, outputs: Iterable[str]) -> None:
    """Note the outputs that are about to be written."""
    names = (checked(folder) & MARKS.keys()) | {*outputs}
    with files.replacing(folder / MANIFEST) as file:
        file.write("".join(f"{name}\n" for name in sorted(names)).encode())


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD)


def _is_described(folder: Path, has_runs: bool) -> bool:
    try:
        content = json.loads(files.read_text(folder / DESCRIPTION, LONGEST_DESCRIPTION))
        return "gymzoo" in content["versions"] and {"seed", "seeds", "cells"} <= content.keys()
    except (FileNotFoundError, ValueError, RecursionError):  # lost or damaged
        return has_runs
    except (KeyError, TypeError):
        return False
