"""The type of arrays in gymzoo's own compiled code, which never counts indices from the end.

Numba otherwise tests every index for a minus sign, which costs about a sixth of a tabular step and
keeps loops from being vectorised. Arrays in a user's compiled class keep Python's rules.
"""

import inspect
import operator
from typing import Any

from numba.core import types
from numba.extending import lower_builtin, lower_cast, models, register_model
from numba.np import arrayobj


class ForwardArray(types.Array):
    def __init__(self, dtype: Any, ndim: int, layout: str, readonly: bool = False) -> None:
        name = f"ForwardArray({dtype}, {ndim}, {layout}, {readonly})"
        super().__init__(dtype, ndim, layout, readonly, name)

    def copy(self, *args: Any, **changes: Any) -> "ForwardArray":
        return forward(super().copy(*args, **changes))


def forward(kind: Any) -> ForwardArray:
    return ForwardArray(kind.dtype, kind.ndim, kind.layout, not kind.mutable)


def _without_sign(access: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, index, *value = signature.args
        if isinstance(index, types.Integer):
            unsigned = types.uintp
        else:
            kinds = [types.uintp if isinstance(kind, types.Integer) else kind for kind in index]
            unsigned = types.BaseTuple.from_types(kinds)
        args = [args[0], context.cast(builder, args[1], index, unsigned), *args[2:]]
        return access(context, builder, signature.return_type(array, unsigned, *value), args)

    return lower


@lower_cast(ForwardArray, types.Array)
@lower_cast(types.Array, ForwardArray)
@lower_cast(ForwardArray, ForwardArray)
def _as_it_is(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    return value


register_model(ForwardArray)(models.ArrayModel)
for _index, _get in (
    (types.Integer, arrayobj.getitem_arraynd_intp),
    (types.BaseTuple, arrayobj.getitem_array_tuple),
):
    lower_builtin(operator.getitem, ForwardArray, _index)(_without_sign(_get))
    lower_builtin(operator.setitem, ForwardArray, _index, types.Any)(
        _without_sign(arrayobj.setitem_array)
    )


def works() -> bool:
    """Numba must still choose our rule over its own, and call each in the way that we do."""
    expected = ["context", "builder", "sig", "args"]
    rules = arrayobj.getitem_arraynd_intp, arrayobj.getitem_array_tuple, arrayobj.setitem_array
    row = ForwardArray(types.float64, 2, "C").copy(ndim=1)
    same_calls = all([*inspect.signature(rule).parameters] == expected for rule in rules)
    return same_calls and isinstance(row, ForwardArray) and row.ndim == 1
