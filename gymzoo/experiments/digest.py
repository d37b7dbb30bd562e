"""Digests of values and code by content, which are equal from one process to the next."""

import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib.metadata
import importlib.util
import inspect
import io
import os
import random
import re
import site
import sys
import sysconfig
import time
import uuid
import weakref
from collections.abc import Iterator
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

Name = tuple[str, str]
"""A module, and one of its globals or a class's attribute, such as `Mine.update`."""

FRAMEWORKS = ("gymzoo", "gymnasium")
KNOWN_BY_VERSION = ("numpy", "scipy", "numba", "llvmlite")
_SITES = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
_INSTALLED = tuple(f"{Path(folder) / '_'}"[:-1] for folder in _SITES)
_SCALARS = (type(None), bool, int, float, complex, bytes, range, type(...))
_CODE = "code consts names varnames freevars argcount kwonlyargcount flags exceptiontable"


class Digest:
    """Of a value as it is in memory, and of all the code and globals that it reaches.

    Whatever can be imported gets an entry of its own, so that a difference can be named.
    An installed package is not followed into: `packages` lists those, for `of_package`.
    """

    def __init__(self, value: Any, follow: bool = True) -> None:
        self.entries: dict[Name, str] = {}
        self.packages: set[str] = set()
        self.strings: set[str] = set()
        """All the text met, since any of it may name a file."""
        self.reads_environment = False
        self._waiting: list[Name] = []
        self.own = self._whole(value)
        """Without the entries."""
        while follow and self._waiting:
            if (name := self._waiting.pop()) not in self.entries:
                self.entries[name] = self._whole(Global(*name))
        self.hex = _hash(self.own, *sorted(self.entries.items()))

    def _whole(self, value: Any) -> str:
        self._seen: dict[int, tuple[Any, str]] = {}
        self._defining, self._depth = None, 0
        try:
            if isinstance(value, Global):
                value = self._defining = value.read()
            return self._of(value)
        except RecursionError:  # what cannot be read to its end equals nothing
            return uuid.uuid4().hex

    def _of(self, value: Any) -> str:
        if type(value) is str:
            self.strings.add(value)
            return repr(value)
        if type(value) in _SCALARS:
            return hex(value) if type(value) is int else repr(value)
        if id(value) not in self._seen:  # the value is kept so that its id is not used again
            self._seen[id(value)] = value, f"cycle {self._depth}"
            self._depth += 1
            self._seen[id(value)] = value, _hash(*map(self._of, self._parts(value)))
            self._depth -= 1
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in (list, tuple):
            return [kind.__name__, *value]
        if kind in (dict, MappingProxyType):
            return ["dict", *value, *value.values()]
        if isinstance(value, set | frozenset):
            return [kind, *(text.encode() for text in sorted(map(self._of, value)))]
        if kind in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            content = hashlib.sha256(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
            return ["array", str(value.dtype), value.shape, content.digest()]
        if isinstance(value, PurePath):
            return ["path", str(value)]
        if isinstance(value, Global):
            self._waiting.append((value.module, value.name))
            return [f"{value.module} {value.name}".encode()]
        if isinstance(value, CodeType):
            return [getattr(value, f"co_{part}") for part in _CODE.split()]
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        return self._object(value)

    def _module(self, module: ModuleType) -> list[Any]:
        if not is_own(module):
            self.packages.add(module.__name__.partition(".")[0])
            return [module.__name__.encode()]
        scope, file = vars(module), getattr(module, "__file__", None) or ".py"
        names = sorted(name for name in scope if not name.startswith("__"))
        binary = None if file.endswith(".py") else of_file(Path(file))
        return [binary, *(self._global(scope, name) for name in names)]

    def _global(self, scope: dict[str, Any], name: str) -> Any:
        module, value = _importable(scope.get("__name__")), scope[name]
        if module is None or vars(module) is not scope or isinstance(value, ModuleType):
            return name, value
        return Global(module.__name__, name)

    def _definition(self, value: Any) -> list[Any]:
        name = Global(str(value.__module__), value.__qualname__)
        module = sys.modules.get(name.module)
        named = _importable(name.module) is not None and name.read() is value
        followed = is_own(module) or (isinstance(value, type) and _extends_a_framework(value))
        if named and followed and value is not self._defining:
            return [name]
        if isinstance(value, FunctionType):
            return self._function(value)
        if not followed:
            return [module, value.__qualname__.encode()]
        parts = [value.__qualname__.encode(), type(value), value.__bases__]
        for key in _members(value, is_own(module)):
            held = Global(name.module, f"{name.name}.{key}") if named else vars(value)[key]
            parts += [key.encode(), held]
        if module is not None and name.module.partition(".")[0] in FRAMEWORKS:
            # A user may have changed a constant or a function beside the class.
            beside = [k for k, v in vars(module).items() if k.isupper() or inspect.isfunction(v)]
            parts += [Global(name.module, key) for key in sorted(beside)]
        return parts if is_own(module) else [module, *parts]

    def _function(self, function: FunctionType) -> list[Any]:
        scope, code = function.__globals__, function.__code__
        module = sys.modules.get(scope.get("__name__", ""))
        parts = [function.__defaults__, function.__kwdefaults__]
        cells = [_held(cell) for cell in function.__closure__ or ()]
        if not is_own(module):
            if hasattr(function, "__wrapped__"):  # a decorator's closure may hold a cache
                cells = [v for v in cells if callable(v) or type(v) in (*_SCALARS, str, tuple)]
            strings, self.strings = self.strings, set()
            text = self._of(code).encode()
            self.strings = strings  # a library's own text names none of the user's files
            return [module, text, *parts, *cells]
        steps = list(_instructions(code))
        names = {step.argval for step in steps if step.opcode in dis.hasname}
        read = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        if read & {"globals", "eval", "exec"}:
            read = set(scope)
        self.reads_environment |= bool(names & {"environ", "getenv"})
        known = sorted(name for name in read & scope.keys() if not name.startswith("__"))
        parts += [self._global(scope, name) for name in known]
        imports = _imports(steps, scope.get("__package__"), "import_module" in names)
        return [code, vars(function), *parts, *cells, *map(self._imported, imports)]

    def _imported(self, name: str) -> Any:
        """A module that a function imports when it runs. An installed one is left unloaded."""
        with contextlib.suppress(Exception):  # the import may be optional
            package = name.partition(".")[0]
            spec = importlib.util.find_spec(package)
            if spec is not None and _is_own(package, spec.origin):
                return importlib.import_module(name)
            if spec is not None:
                self.packages.add(package)
        return None

    def _object(self, value: Any) -> list[Any]:
        kind = type(value)
        if isinstance(value, property):
            return [kind, value.fget, value.fset]
        if isinstance(value, functools.cached_property):
            return [kind, value.func]
        if inspect.ismethod(value):
            return [value.__func__, value.__self__]
        if isinstance(value, weakref.ref):
            return [kind, value()]
        if isinstance(value, io.IOBase) or kind.__module__ in ("logging", "os"):
            return [kind]  # where output goes, or the environment, which is taken by name
        if value is random._inst or value is np.random.mtrand._rand:
            return [kind]  # every process seeds these anew
        state = getattr(value, "__dict__", {})
        wraps = isinstance(value, staticmethod | classmethod) or "__wrapped__" in state
        if wraps and not is_own(sys.modules.get(kind.__module__)):  # a cache, or a Numba function
            return [kind, value.__wrapped__, state.get("targetoptions")]
        try:
            reducer = copyreg.dispatch_table.get(kind)
            reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            return [kind, state, re.sub(r"0x[0-9a-fA-F]+", "", repr(value)).encode()]
        if isinstance(reduced, str):
            home = sys.modules.get(getattr(value, "__module__", None) or "")
            return [kind, reduced.encode(), home if inspect.isbuiltin(value) else None]
        parts = [list(part) if isinstance(part, Iterator) else part for part in reduced]
        if len(parts) > 2 and type(parts[2]) is dict:  # a cached property follows from the rest
            cached = functools.cached_property
            parts[2] = {
                key: held
                for key, held in parts[2].items()
                if not (_is_ours(kind) and isinstance(getattr(kind, str(key), None), cached))
            }
        return [kind, *parts]


class Global:
    """Stands for whatever a `Name` holds at present."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = module, name

    def read(self) -> Any:
        value: Any = sys.modules.get(self.module)
        for key in self.name.split("."):
            value = getattr(value, "__dict__", {}).get(key, NotImplemented)
        return value

    def write(self, value: Any) -> None:
        owner, _, key = self.name.rpartition(".")
        setattr(
            Global(self.module, owner).read() if owner else sys.modules[self.module], key, value
        )


def is_own(module: ModuleType | None) -> bool:
    """Whether it is the user's, as against gymzoo's, Python's or an installed package's."""
    scope = getattr(module, "__dict__", {})
    origin = scope.get("__file__") or getattr(scope.get("__spec__"), "origin", None)
    return _is_own(scope.get("__name__", "__main__"), origin)


def of_file(path: Path) -> str | None:
    """Or of all the files in a folder. None if there is nothing to read."""
    try:
        if path.is_dir():
            inside = sorted(p for p in path.rglob("*") if p.is_file() and p.suffix != ".pyc")
            return _hash(*((p.relative_to(path).as_posix(), of_file(p)) for p in inside))
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        pass
    return None


def of_package(name: str) -> str:
    """Its version and its source, since a package can be installed anew under one version."""
    if name in sys.stdlib_module_names:
        return str(sys.version_info[:2])
    version, paths = None, []
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        version = importlib.metadata.version(name)
    with contextlib.suppress(ImportError, ValueError):
        if name not in KNOWN_BY_VERSION and (spec := importlib.util.find_spec(name)):
            folders = spec.submodule_search_locations or ()
            walks = (step for folder in folders for step in os.walk(folder, followlinks=True))
            paths = sorted(
                Path(home, n) for home, _, names in walks for n in names if n.endswith(".py")
            )
            paths = paths or [Path(str(spec.origin))]
    if name == "gymzoo":  # after an edit, nobody can tell which source this process has loaded
        since, now = sys.modules[name]._imported_at, time.time()
        if any(since < path.stat().st_mtime <= now for path in paths):
            return uuid.uuid4().hex
    return _hash(version, *map(of_file, paths))


def _hash(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _is_own(name: str, origin: str | None) -> bool:
    if name.partition(".")[0] in FRAMEWORKS or origin in ("built-in", "frozen"):
        return False
    if origin is None and name.partition(".")[0] in (*sys.stdlib_module_names, *KNOWN_BY_VERSION):
        return False
    return name == "__main__" or not str(origin).startswith(_INSTALLED)


def _is_ours(cls: type) -> bool:
    return str(cls.__module__).partition(".")[0] in FRAMEWORKS


def _extends_a_framework(cls: type) -> bool:
    return any(map(_is_ours, cls.__mro__))


def _importable(name: Any) -> ModuleType | None:
    module = None if name == "__main__" else sys.modules.get(name)
    return module if getattr(module, "__spec__", None) else None


def _members(cls: type, own: bool) -> Iterator[str]:
    """Its methods and constants, without what Python or a base class keeps there."""
    kept = {k for base in cls.__mro__ if _is_ours(base) for k in inspect.get_annotations(base)}
    for key, value in sorted(vars(cls).items()):
        private = key.startswith(("__", "_abc_")) or (key[0] == "_" and (key in kept or not own))
        if not private or isinstance(value, FunctionType | staticmethod | classmethod | property):
            yield key


def _held(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not yet assigned
        return None


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _imports(steps: list[dis.Instruction], package: str | None, by_text: bool) -> Iterator[str]:
    for level, members, step in zip(steps, steps[1:], steps[2:]):
        if step.opname == "IMPORT_NAME":
            with contextlib.suppress(ImportError):
                name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                yield from [*(f"{name}.{member}" for member in members.argval or ()), name]
        elif by_text and step.opname == "LOAD_CONST" and isinstance(step.argval, str):
            yield step.argval
