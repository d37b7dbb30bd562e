"""Arrays over memory that something else owns."""

from collections.abc import Sequence
from typing import Any

from numba.core import types
from numba.np.arrayobj import populate_array


def array_view(context: Any, builder: Any, kind: Any, data: Any, shape: Sequence[Any]) -> Any:
    """An array with no owner, so that reference counting on it compiles to nothing."""
    size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
    strides = [context.get_constant(types.intp, size)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    populate_array(array, data, [*shape], strides, strides[-1], meminfo=None)
    return array._getvalue()
