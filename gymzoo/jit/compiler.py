"""Compiles one function for one set of argument types, through a disk cache that cannot go stale.

Numba's own check looks only at the outer function's file, and two processes that add to one cache
index can swap their entries. So each entry here gets an index of its own, named by a digest of
the argument types and of all the code that the function can reach.
"""

import contextlib
import gc
import hashlib
import logging
import os
import pickle
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba.core import event

from gymzoo.inputs.annotations import get_signature, resolve_annotations
from gymzoo.jit import accelerations, dependencies, diagnosis, linking, lowering, parts
from gymzoo.jit.parts import Part, classes_in

logger = logging.getLogger("gymzoo")

_TOOLCHAIN = (
    [
        hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted(Path(__file__).parent.glob("*.py"))
    ],
    (numba.__version__, np.__version__, binding.get_host_cpu_name()),
    os.environ.get("OPENBLAS_CORETYPE"),  # matrix products are split to suit the kernel
)
_lock = threading.RLock()
_dispatchers: list[Any] = []  # an entry point dies with its dispatcher


def specialise(function: Any, args: tuple[Any, ...], release_gil: bool) -> Callable[..., Any]:
    """The bare entry point, which is several times cheaper to call than Numba's dispatcher."""
    entry: Callable[..., Any] = function
    if numba.config.DISABLE_JIT:
        return entry
    with _lock, _without_collecting(), event.install_listener("numba:compile", _notice):
        parts.notice_edits()
        signatures = [arg._signature for arg in args if isinstance(arg, Part)]
        classes = [*dict.fromkeys(cls for each in signatures for cls in classes_in(each))]
        trusted = all(cls._trusted for cls in classes)
        annotations = resolve_annotations(function)
        hints = [annotations.get(name) for name in get_signature(function).parameters]
        types = tuple(_type_of(value, hint, trusted) for value, hint in zip(args, hints))
        digest = dependencies.digest_of(function, classes)
        identity = (
            digest,
            types,
            [cls._layout for cls in classes],
            numba.config.BOUNDSCHECK,
            accelerations.in_use(),
        )
        clone = linking.linked(function)
        clone.__qualname__ += hashlib.sha256(repr((identity, _TOOLCHAIN)).encode()).hexdigest()[:24]
        compiler = numba.njit(nogil=release_gil, boundscheck=not trusted, **linking.OPTIONS)
        dispatcher = compiler(clone)
        if digest is not None:
            with contextlib.suppress(RuntimeError):  # no folder can be written to
                dispatcher.enable_caching()
        with diagnosis.explained(args, trusted):
            try:
                entry = dispatcher.compile(types)
            except (OSError, EOFError, pickle.UnpicklingError):  # a full disk, or a damaged cache
                dispatcher = compiler(clone)
                entry = dispatcher.compile(types)
        _dispatchers.append(dispatcher)
    return entry


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Compiling makes so many objects that looking for garbage would add a fifth."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _type_of(value: Any, hint: Any, trusted: bool) -> Any:
    if isinstance(value, Part):
        return lowering.part_type(value._signature)
    if hint in (int, float, bool):  # so that gamma=1 neither compiles anew nor does integer sums
        return lowering.SCALAR_TYPES[hint]
    kind = numba.typeof(value)
    return lowering.forward(kind) if trusted and isinstance(kind, numba.types.Array) else kind


class _Notice(event.Listener):
    """Explains the wait, once a process. A cache hit raises no event."""

    given = False

    def on_start(self, _: Any) -> None:
        if not self.given:
            self.given = True
            logger.info("Compiling for first use; later runs start at once.")

    def on_end(self, _: Any) -> None:
        pass


_notice = _Notice()
