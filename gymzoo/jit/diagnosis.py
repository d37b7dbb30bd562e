"""Turns Numba's pages about a user's code into its file, its line and what to change."""

import contextlib
import re
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, ForwardRef

import numpy as np
from numba.core import compiler, compiler_machinery, errors, ir, typed_passes, types

from gymzoo.errors import CompileError
from gymzoo.inputs.annotations import resolve_annotations
from gymzoo.inputs.tracebacks import at_line
from gymzoo.jit.fields import OWN
from gymzoo.jit.parts import Part

ARRAYS = {"float64": "Floats", "float32": "Float32s", "int64": "Ints", "bool": "Bools"}
FAILURES = (errors.NumbaError, errors.UnsupportedBytecodeError)
MENDS = {
    r"global name 'super'|LOAD_SUPER_ATTR": "cannot call super(); put the shared code in a method",
    r"Untyped global name '(\w+)'": "cannot use {0}; make it a number, a tuple or an array",
    r"name '(\w+)' is not defined": "cannot find {0}",
    r"Cannot unify (.+?) and (.+?) for '(\w+)": "needs {2} to keep one type, not {0} and {1}",
    r"Can't unify return type": "needs every return of a function to give the same type",
    r"Unknown attribute '(\w+)' of type (.+)": "has no {0} for {1}",
    r">>> (\w+)\((.*)\)\s*\n": "has no {0} for ({1}); write it with plain loops and numbers",
    r"unsupported opcode \((\w+)\)": "does not support this syntax ({0})",
}

_compiling: ContextVar[list[Part]] = ContextVar("compiling")


@contextlib.contextmanager
def explained(arguments: tuple[Any, ...], trusted: bool) -> Iterator[None]:
    """Covers what goes wrong outside the user's own functions, such as what one returns."""
    held = [part for each in arguments if isinstance(each, Part) for part in each.parts()]
    token = _compiling.set(held)
    try:
        yield
    except FAILURES as error:
        if trusted:
            raise
        own = next(part.__class__.__qualname__ for part in held if not part._trusted)
        raise CompileError(
            f"{own} cannot be compiled; check what its methods take and return. "
            f"Compiled code {_mend(str(error).rpartition('Failed in nopython')[2])}"
        ) from None
    finally:
        _compiling.reset(token)


class ExplainingCompiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_RefuseRounding, typed_passes.NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        try:
            return super().compile_extra(function)
        except FAILURES as error:
            code, text = function.__code__, str(error)
            lines = re.findall(rf"{re.escape(code.co_filename)} \((\d+)\)", text)
            lines += re.findall(r'File ".*", line (\d+)', text)
            line = int(lines[0]) if lines else code.co_firstlineno
            raise at_line(code.co_filename, line, f"Compiled code {_mend(text)}") from None


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _RefuseRounding(compiler_machinery.AnalysisPass):
    """Numba would silently round a float that is assigned to an int field."""

    _name = "refuse_rounding"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for each in block.find_insts(ir.SetAttr):
                held = getattr(state.typemap[each.target.name], "field_types", {}).get(each.attr)
                if held is not None and _narrows(state.typemap[each.value.name], held):
                    name = each.attr.removeprefix(OWN)
                    mend = f"{name} cannot hold this value whole; annotate `{name}: float`"
                    error = at_line(each.loc.filename, each.loc.line, mend)
                    error.widen = name
                    raise error
        return False


def _narrows(given: Any, held: Any) -> bool:
    if isinstance(given, types.BaseTuple) and isinstance(held, types.BaseTuple):
        return any(map(_narrows, given, held))
    if isinstance(held, types.Boolean):
        return isinstance(given, types.Float)
    return isinstance(given, types.Float) and isinstance(held, types.Integer)


def _mend(text: str) -> str:
    text = re.sub(r"\x1b\[\d*m", "", text)
    if found := re.search(r"Unknown attribute '(\w+)' of type [\w.<>]*?(\w+)\[", text):
        for part in _compiling.get([]):
            if part.__class__.__name__ == found[2]:
                return _missing(part, found[1])
    for pattern, mend in MENDS.items():
        if found := re.search(pattern, text):
            return mend.format(*(group[:80] for group in found.groups()))
    lines = [line for line in text.splitlines() if line.strip() and "pipeline" not in line]
    return f"fails: {lines[0].strip().rstrip('.'):.200}"


def _missing(part: Part, name: str) -> str:
    if not hasattr(part, name):
        return f"finds no attribute {name} on {part.__class__.__name__}"
    hints = (resolve_annotations(cls).get(name) for cls in type(part).__mro__)
    if any(isinstance(hint, str | ForwardRef) for hint in hints):
        return f"cannot evaluate the annotation of {name}; import its type outside TYPE_CHECKING"
    value: Any = getattr(part, name)
    if isinstance(value, np.ndarray) and value.ndim <= 2:
        kind = ARRAYS.get(value.dtype.name, "Floats") + "2D" * (value.ndim == 2)
    elif isinstance(value, int | float | np.number):
        kind = type(np.asarray(value).item()).__name__
    else:
        return f"cannot see {name}, a {type(value).__name__}; keep it as a number or an array"
    return f"sees only annotated attributes; annotate `{name}: {kind}` in the class"
