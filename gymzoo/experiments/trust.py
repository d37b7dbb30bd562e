"""Which files may name code: those that this user made or has vouched for, and no others.

As direnv does, we remember a digest of what was trusted, in the user's own data folder.
"""

import contextlib
import hashlib
import importlib.metadata
import json
import os
import pkgutil
import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import platformdirs

from gymzoo.errors import InputError
from gymzoo.experiments.env_recipe import EnvRecipe
from gymzoo.inputs import files
from gymzoo.inputs.calls import parse_call

TAKE_ONLY_DATA = ("gymzoo.envs.", "gymnasium.envs.toy_text.", "gymnasium.envs.classic_control.")
"""The environments whose arguments name no code. The file that ours may read is confined."""
TRANSFORMS = (gym.ObservationWrapper, gym.ActionWrapper, gym.RewardWrapper)


def working_folder_digest() -> str:
    """Tells apart two projects whose modules have the same names."""
    return hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:16]


def remember(description: Any) -> None:
    """Also notes the working folder, where the user's own modules are."""
    with contextlib.suppress(OSError), files.replacing(_note_path(description)) as note:
        note.write(os.fsencode(Path.cwd()))


def home_of(description: Any) -> str | None:
    """The working folder from which this was trusted, or None if it never was."""
    with contextlib.suppress(OSError):
        return os.fsdecode(_note_path(description).read_bytes())
    return None


def code_in(recipe: EnvRecipe, named: Collection[str] = ()) -> list[tuple[str, str]]:
    """The flag and the name of all that it would import or call, but for what the user has `named`.

    An installed package that builds on Gymnasium needs no naming.
    """
    module, imports, _ = recipe.id.partition(":")
    code = [("--env", recipe.id)] if imports and not _is_gymnasium_package(module) else []
    code += [("--register", name) for name in recipe.register]
    paths = [parse_call(text).name for text in recipe.wrappers]
    code += [("--wrap", path) for path in paths if not _only_transforms(path)]
    trusted = {name.partition("(")[0].strip() for name in named}
    return [(flag, name) for flag, name in code if name not in trusted]


def texts_in(recipe: EnvRecipe, named: Collection[str] = ()) -> list[str]:
    """The texts among its arguments that someone's code could take for a module or a file."""
    found: list[str] = []
    spec = gym.registry.get(recipe.id.rpartition(":")[2])
    if not str(getattr(spec, "entry_point", "")).startswith(TAKE_ONLY_DATA):
        found += _texts({k: v for k, v in recipe.arguments.items() if k != "render_mode"})
    for text in recipe.wrappers:
        call = parse_call(text)
        if text not in named and not (_is_standard(call.name) and _only_transforms(call.name)):
            found += _texts([call.args, call.kwargs])
    return found


def _note_path(description: Any) -> Path:
    content = json.dumps(description, sort_keys=True, default=str)
    name = hashlib.sha256(content.encode()).hexdigest()
    return platformdirs.user_data_path("gymzoo") / "trusted" / name


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str | bytes):
        yield str(value)
    elif isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _is_standard(path: str) -> bool:
    return path.replace(":", ".").rpartition(".")[0] in ("gymzoo.wrappers", "gymnasium.wrappers")


def _only_transforms(path: str) -> bool:
    """Whether a trusted package's import reaches this wrapper, and it is of no kind that writes."""
    package, *names = path.replace(":", ".").split(".")
    if _is_standard(path):
        return names[-1] != "RecordVideo" and (
            package == "gymzoo" or names[-1] in vars(gym.wrappers)
        )
    if package == "gymzoo" or not _is_gymnasium_package(package):
        return False
    try:
        importlib.import_module(package)
        is_loaded = ".".join([package, *names[:-1]]) in sys.modules
        return is_loaded and issubclass(pkgutil.resolve_name(path), TRANSFORMS)
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"cannot import {path}: {error}") from None


def _is_gymnasium_package(module: str) -> bool:
    if module in ("gymzoo", "gymnasium"):
        return True
    # A whole package only: a module inside one might be a script.
    return any(
        re.match(r"gymnasium\b", requirement, re.IGNORECASE)
        for name in importlib.metadata.packages_distributions().get(module, [])
        for requirement in importlib.metadata.requires(name) or []
    )
