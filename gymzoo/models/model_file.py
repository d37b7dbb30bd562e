"""A finite model in an `.npz` file."""

from typing import Any

import numpy as np

from gymzoo.errors import InputError, unknown
from gymzoo.inputs import files

VERSION = 1
OPTIONS = ("actions_first", "mask", "start", "terminal")


def write(path: files.PathLike, arrays: dict[str, Any]) -> None:
    with files.replacing(path) as file:
        np.savez(file, gymzoo_model=VERSION, **arrays)


def read(path: files.PathLike, model_class: Any) -> Any:
    found = files.read_arrays(path)
    arrays = {name.lower(): array for name, array in found.items()}
    with files.damage_reported(path):
        if len(arrays) < len(found):
            raise InputError("two of its arrays' names differ only in case")
        if "gymzoo_model" in arrays:
            if arrays.pop("gymzoo_model") > VERSION:
                raise InputError("its format is newer than this gymzoo; upgrade to open it")
            return model_class(**arrays)
        if not {"p", "r"} <= arrays.keys():
            raise InputError(f"a model needs arrays named P and R, but it holds {[*found]}")
        transitions, rewards = arrays.pop("p"), arrays.pop("r")
        for name in sorted(arrays.keys() - OPTIONS):
            raise unknown("array", name, ("P", "R", *OPTIONS))
        actions_first = bool(arrays.pop("actions_first", False))
        return model_class.from_arrays(transitions, rewards, actions_first=actions_first, **arrays)
