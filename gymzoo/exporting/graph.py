"""Builds an ONNX graph from expressions that read like NumPy's."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from gymzoo.errors import InputError

OPSETS, IR_VERSION = {"": 18, "ai.onnx.ml": 2}, 8
MAX_BYTES = 2**31 - 2**24
"""Of constants. A protocol buffer holds 2 GiB in all."""
BATCH = "batch"

Shape = Sequence[int | str]


def import_onnx() -> Any:
    try:
        import onnx
    except ImportError:
        raise InputError("exporting to ONNX needs: pip install 'gymzoo[export]'") from None
    return onnx


class Tensor:
    """A value in a graph. An array or number beside it in an expression takes on its type."""

    def __init__(self, graph: "Graph", name: str, dtype: Any) -> None:
        self.graph, self.name, self.dtype = graph, name, np.dtype(dtype)

    def op(self, kind: str, *others: Any, dtype: Any = None, **attributes: Any) -> "Tensor":
        alike = (x if isinstance(x, Tensor) else np.asarray(x, self.dtype) for x in others)
        return self.graph.op(kind, self, *alike, dtype=dtype, **attributes)

    def __add__(self, other: Any) -> "Tensor":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Tensor":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Tensor":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Tensor":
        return self.op("Div", other)

    def __matmul__(self, other: Any) -> "Tensor":
        return self.op("MatMul", other)

    def __xor__(self, other: Any) -> "Tensor":
        return self.op("BitwiseXor", other)

    def __lshift__(self, bits: int) -> "Tensor":
        return self.op("BitShift", bits, direction="LEFT")

    def __rshift__(self, bits: int) -> "Tensor":
        return self.op("BitShift", bits, direction="RIGHT")

    def __gt__(self, other: Any) -> "Tensor":
        return self.op("Greater", other, dtype=bool)

    def equals(self, other: Any) -> "Tensor":
        return self.op("Equal", other, dtype=bool)

    def where(self, condition: Any, otherwise: Any) -> "Tensor":
        """Itself where the condition holds."""
        if not isinstance(otherwise, Tensor):
            otherwise = np.asarray(otherwise, self.dtype)
        return self.graph.op("Where", condition, self, otherwise, dtype=self.dtype)

    def clip(self, low: Any, high: Any) -> "Tensor":
        return self.op("Max", low).op("Min", high)

    def astype(self, dtype: Any) -> "Tensor":
        if self.dtype == dtype:
            return self
        return self.op("Cast", dtype=dtype, to=self.graph.type_of(dtype))

    def reshape(self, *shape: int) -> "Tensor":
        """The shape is that of one member of the batch."""
        return self.graph.op("Reshape", self, [-1, *shape])

    def columns(self, start: int, stop: int) -> "Tensor":
        return self.graph.op("Slice", self, [start], [stop], [1])

    def take(self, columns: Any) -> "Tensor":
        return self.graph.op("Gather", self, np.asarray(columns, np.int64), axis=-1)

    def sum(self, axis: int, keepdims: bool = False) -> "Tensor":
        return self.graph.op("ReduceSum", self, [axis], keepdims=int(keepdims))

    def argmax(self) -> "Tensor":
        """Of each row, as a column. The first wins a tie."""
        return self.op("ArgMax", dtype=np.int64, axis=1)

    def rows_of(self, table: Any) -> "Tensor":
        """table[self]"""
        return self.graph.op("Gather", table, self.astype(np.int64))

    def mapped(self, keys: Any, values: Any, default: int) -> "Tensor":
        """Looks whole numbers up in a dictionary."""
        if not len(keys):
            return self * 0 + default
        if len({*keys}) < len(keys):
            raise InputError("two of its texts have the same CRC-32, which is the model's input")
        entries: dict[str, Any] = {"keys_int64s": keys, "values_int64s": values}
        return self.op("LabelEncoder", domain="ai.onnx.ml", default_int64=default, **entries)


class Graph:
    def __init__(self, outer: "Graph | None" = None) -> None:
        """The body of a loop has an `outer` graph, whose names it must not repeat."""
        self.onnx = import_onnx()
        self.numbers: itertools.count[int] = outer.numbers if outer else itertools.count()
        self.nodes, self.constants, self.inputs, self.outputs = (list[Any]() for _ in range(4))
        self.bytes = 0

    def type_of(self, dtype: Any) -> int:
        return int(self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def input(self, name: str, dtype: Any, shape: Shape, default: Any = None) -> Tensor:
        """One with a default need not be fed."""
        self.inputs.append(self._declaration(name, dtype, shape))
        if default is not None:
            self.constant(np.asarray(default, dtype), name)
        return Tensor(self, name, dtype)

    def output(self, name: str, value: Tensor, shape: Shape) -> None:
        self.nodes.append(self.onnx.helper.make_node("Identity", [value.name], [name]))
        self.outputs.append(self._declaration(name, value.dtype, shape))

    def _declaration(self, name: str, dtype: Any, shape: Shape) -> Any:
        lengths = [n if isinstance(n, str) else int(n) for n in shape]
        return self.onnx.helper.make_tensor_value_info(name, self.type_of(dtype), lengths)

    def constant(self, value: Any, name: str | None = None) -> Tensor:
        array, name = np.asarray(value), name or f"constant_{next(self.numbers)}"
        self.bytes += array.nbytes
        if self.bytes > MAX_BYTES:
            raise InputError("its policy takes more than the 2 GiB that an ONNX file holds")
        self.constants.append(self.onnx.numpy_helper.from_array(array, name))
        return Tensor(self, name, array.dtype)

    def op(self, kind: str, *inputs: Any, dtype: Any = None, **attributes: Any) -> Tensor:
        """Its result has the type of its first input, unless `dtype` says."""
        return self.op_with_results(kind, 1, *inputs, dtype=dtype, **attributes)[0]

    def op_with_results(
        self, kind: str, count: int, *inputs: Any, dtype: Any = None, **attributes: Any
    ) -> list[Tensor]:
        tensors = [x if isinstance(x, Tensor) else self.constant(x) for x in inputs]
        names = [f"{kind}_{next(self.numbers)}" for _ in range(count)]
        node = self.onnx.helper.make_node(kind, [x.name for x in tensors], names, **attributes)
        self.nodes.append(node)
        return [Tensor(self, name, tensors[0].dtype if dtype is None else dtype) for name in names]

    def repeated(self, row: np.ndarray) -> Tensor:
        """The same row for each member of the batch."""
        batch = self.op("Shape", Tensor(self, self.inputs[0].name, None), dtype=np.int64, end=1)
        return self.op("Expand", row, self.op("Concat", batch, [len(row)], axis=0))

    def proto(self, name: str) -> Any:
        helper = self.onnx.helper
        return helper.make_graph(self.nodes, name, self.inputs, self.outputs, self.constants)

    def model(self, name: str, **description: str) -> Any:
        helper, used = self.onnx.helper, {node.domain for node in self.nodes}
        opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items() if opset[0] in used]
        return helper.make_model(
            self.proto(name), opset_imports=opsets, ir_version=IR_VERSION, **description
        )


def concatenate(parts: Sequence[Tensor]) -> Tensor:
    """Side by side."""
    return parts[0] if len(parts) == 1 else parts[0].op("Concat", *parts[1:], axis=1)
