"""Lets compiled code call plain Python functions, by pointing its globals at compilable copies.

Numba remembers a function as it first saw it. It sees only the copies, which are made afresh
after any edit.
"""

from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba.extending import overload

from gymzoo.inputs.annotations import get_signature
from gymzoo.jit import accelerations, dependencies, diagnosis, parts

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def linked(function: FunctionType) -> FunctionType:
    """A copy whose globals are as they stand now, with each helper known to Numba."""
    names = dependencies.names_in(function.__code__)
    own = function.__globals__
    scope = {name: _link(own[name], names) for name in dependencies.globals_in(function)}
    scope |= {"__name__": own.get("__name__"), "__builtins__": __builtins__}
    cells = tuple(CellType(_link(cell.cell_contents, names)) for cell in function.__closure__ or ())
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)
    copy.__dict__.update(vars(function))
    return copy


def implementation(function: FunctionType) -> Callable[..., Any]:
    """What Numba's `overload` takes. The function is linked only if it is ever called."""
    copies: list[FunctionType] = []

    def choose(*args: Any, **kwargs: Any) -> Any:
        copies[:] = copies or [linked(function)]
        return copies[0]

    choose.__dict__["__signature__"] = get_signature(function)
    return choose


def options_for(function: FunctionType, checked: bool = False) -> dict[str, Any]:
    """Code that is not declared trusted has its indices checked, so that it cannot crash."""
    trusted = hasattr(function, "trusted")
    options: dict[str, Any] = {
        **OPTIONS,
        "forceinline": not hasattr(function, "stays_apart"),
        "boundscheck": checked or not trusted,
    }
    if hasattr(function, "regroups"):
        options["fastmath"] = {"reassoc", "contract"}
    if trusted and (pipeline := accelerations.load("pipeline")):
        options["pipeline_class"] = pipeline.HelperCompiler
    elif not trusted:
        options["pipeline_class"] = diagnosis.ExplainingCompiler
    if hasattr(function, "translated"):  # it must divide by zero as its Python would
        options["error_model"] = "python"
    return options


def _link(value: Any, names: list[str]) -> Any:
    acceleration = getattr(value, "accelerated", None)
    if isinstance(acceleration, str) and (faster := accelerations.load(acceleration)):
        return getattr(faster, value.__name__)
    if helper := dependencies.helper_in(value):
        return _stand_in(helper)
    if dependencies.is_helper_module(value):
        module = ModuleType(value.__name__)
        for name in vars(value).keys() & names:
            setattr(module, name, _link(getattr(value, name), [n for n in names if n != name]))
        return module
    return value


@parts.until_edited
def _stand_in(helper: FunctionType) -> Callable[..., Any]:
    def stand_in() -> None:
        """Compiled code calls this, and gets `helper`."""

    stand_in.__name__ = stand_in.__qualname__ = helper.__name__
    overload(stand_in, strict=False, jit_options=options_for(helper))(implementation(helper))
    return stand_in
