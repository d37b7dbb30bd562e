"""Gives a worker the caller's code, globals and files, or finds that it cannot have them."""

import contextlib
import dataclasses
import importlib
import logging
import os
import pickle
import platform
import sys
import threading
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Self

import gymnasium as gym

from gymzoo.agents.registry import AGENTS
from gymzoo.experiments import digest
from gymzoo.experiments.comparing import inputs
from gymzoo.experiments.comparing.inputs import Inputs, Needs
from gymzoo.experiments.digest import Digest, Global, Name
from gymzoo.experiments.env_recipe import EnvRecipe

_PROCESS = uuid.uuid4().hex
_adopting = threading.Lock()
_adopted = [""]


class Mismatch(Exception):
    """A worker lacks something of the caller's. `names` are globals, if that is all it lacks."""

    def __init__(self, cause: str, names: Iterable[Name] = ()) -> None:
        super().__init__(cause)
        self.names = list(names)


@dataclass(frozen=True)
class Setting:
    process: tuple[str, int]
    paths: list[str]
    folder: str
    recipes: list[EnvRecipe]
    needs: Needs
    registered: bytes
    places: dict[str, Any]
    """Where each file is stored. One that is shared may be a log, which changes as runs go on."""
    values: dict[Name, bytes] = field(default_factory=dict)
    """Globals that importing does not give a worker, pickled."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, given: Inputs, paths: list[str]) -> Self:
        needs = given.needs()
        named = {cell.env: cell.recipe for cell in given.cells}.values()
        recipes = [EnvRecipe(recipe.id, register=recipe.register) for recipe in named]
        files: dict[str, str | None] = {k: v for k, v in needs.files.items() if v}
        sent = Needs(needs.code, needs.packages, needs.variables, files)
        process = _PROCESS, os.getpid()
        return cls(
            process,
            list(paths),
            str(Path.cwd()),
            recipes,
            sent,
            pickled((needs.specs, needs.agents)),
            {name: _identity(name) for name in files},
        )

    def mended(self, mismatch: Mismatch) -> Self:
        """With the values that a worker lacked. Raises the mismatch if they cannot be sent."""
        values = {name: Global(*name).read() for name in mismatch.names}
        code = (type, FunctionType, ModuleType, staticmethod, classmethod, property)
        for name, value in values.items():
            if isinstance(value, code) or hasattr(value, "__wrapped__"):
                raise Mismatch(f"the code of {'.'.join(name)} differs")
        if values.keys() <= self.values.keys():
            raise mismatch
        sent = self.values | {name: pickled(value) for name, value in values.items()}
        return dataclasses.replace(self, values=sent, token=uuid.uuid4().hex)

    def adopt(self) -> None:
        with _adopting:
            if self.process == (_PROCESS, os.getpid()) or _adopted[0] == self.token:
                return
            _adopted[0] = ""
            logging.getLogger("gymzoo").setLevel(logging.ERROR)  # the user has been told once
            sys.path[:] = dict.fromkeys([*self.paths, *sys.path])
            with contextlib.suppress(OSError):  # another machine may keep the files elsewhere
                os.chdir(self.folder)
            self._check_surroundings()
            try:
                self._load()
            except Mismatch:  # its modules may date from before an edit
                for module in {module for module, _ in self.needs.code} - {"__main__"}:
                    if digest.is_own(sys.modules.get(module)):
                        sys.modules.pop(module, None)
                self._load()
            _adopted[0] = self.token

    def _check_surroundings(self) -> None:
        for name, wanted in self.needs.packages.items():
            if digest.of_package(name) != wanted:
                raise Mismatch(f"the package {name} has other code")
        for name, wanted in self.needs.variables.items():
            if inputs.of_variable(name) != wanted:
                raise Mismatch(f"the environment variable {name} differs")
        for name, content in self.needs.files.items():
            if (
                _identity(name) != self.places[name]
                and digest.of_file(Path(name).expanduser()) != content
            ):
                raise Mismatch(f"the file {name} is missing or differs")

    def _load(self) -> None:
        importlib.invalidate_caches()
        try:
            for module in dict.fromkeys(module for module, _ in self.needs.code):
                importlib.import_module(module)
            for recipe in self.recipes:
                inputs.load(recipe)
            specs, agents = pickle.loads(self.registered)
            gym.registry.update(specs)
            AGENTS.update(agents)
            for name, value in self.values.items():
                Global(*name).write(pickle.loads(value))
        except Exception as error:
            raise Mismatch(f"your code cannot be imported ({error})") from None
        others = [
            name
            for name, wanted in self.needs.code.items()
            if name not in self.values and Digest(Global(*name), follow=False).own != wanted
        ]
        if others:
            raise Mismatch(f"{'.'.join(others[0])} differs", others)


def pickled(value: Any) -> bytes:
    from joblib.externals.loky.backend.reduction import dumps

    try:
        return bytes(dumps(value))
    except Exception as error:
        raise Mismatch(f"something that cannot be pickled is missing ({error})") from None


def process_state(needs: Needs) -> str:
    """A digest of what a new process would take from this one, or from the user's modules."""
    own = [
        vars(m) for m in list(sys.modules.values()) if type(m) is ModuleType and digest.is_own(m)
    ]
    paths = sorted({scope["__file__"] for scope in own if scope.get("__file__")})
    sources = [digest.of_file(Path(path)) for path in paths]
    packages = [
        text for name, text in sorted(needs.packages.items()) if name not in sys.stdlib_module_names
    ]
    return Digest([sorted(os.environ.items()), str(Path.cwd()), sys.path, sources, packages]).hex


def _identity(name: str) -> Any:
    with contextlib.suppress(OSError):
        status = Path(name).expanduser().stat()
        return platform.node(), status.st_dev, status.st_ino
    return object()  # equal to nothing
