"""Teaches Numba what a part is: a pointer to its block, with fields to read and methods to call."""

import hashlib
import inspect
import operator
from typing import Any, get_args

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    unbox,
)

from gymzoo.inputs.annotations import resolve_annotations
from gymzoo.jit import accelerations, dependencies, fields, linking, parts, samplers
from gymzoo.jit.parts import Signature
from gymzoo.jit.views import array_view

SCALAR_TYPES = {int: types.int64, float: types.float64, bool: types.boolean}

_latest: dict[str, "PartType"] = {}
"""By name. The disk cache stores only that, because a notebook's class cannot be imported."""


class PartType(types.Type):
    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.cls, *held = signature
        held_types = [part_type(part) for part in held]
        # Numba prints a type's name in every pass and symbol, so it is kept short.
        whole = f"{self.cls.__module__}.{self.cls.__qualname__}{held_types}"
        super().__init__(f"{self.cls.__name__}[{hashlib.sha256(whole.encode()).hexdigest()[:16]}]")
        self.field_types: dict[str, Any] = {
            name: held_types.pop(0) if isinstance(field, fields.PartField) else _type_of(field)
            for name, field in self.cls._fields.items()
        }
        for name, kind in self.field_types.items():
            if isinstance(kind, types.Array) and self.cls._trusted:
                self.field_types[name] = forward(kind)

    @property
    def key(self) -> Signature:
        return self.signature

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)


def part_type(signature: Signature) -> PartType:
    typed: PartType = _type_class(signature[0])(signature)
    _latest[typed.name] = typed
    return typed


def _named(name: str) -> PartType:
    return _latest[name]


@parts.until_edited
def _type_class(cls: Any) -> Any:
    """Numba finds methods by the class of a type, so each class of part gets its own."""
    type_class = type(f"{cls.__name__}Type", (PartType,), {})
    register_model(type_class)(models.OpaqueModel)
    for name, member in inspect.getmembers(cls, lambda member: isinstance(member, property)):
        options = linking.options_for(member.fget, checked=not cls._trusted)
        overload_attribute(type_class, name, jit_options=options)(
            linking.implementation(member.fget)
        )
    for name, member in inspect.getmembers(cls, inspect.isfunction):
        method = dependencies.helper_in(member)
        if method is not None and not name.startswith("__") and name not in cls._python_methods:
            dependencies.all_code.add(cls, name)
            options = linking.options_for(method, checked=not cls._trusted)
            register = overload_method(type_class, name, strict=False, jit_options=options)
            register(linking.implementation(method))
    return type_class


def _type_of(field: fields.Field) -> Any:
    if isinstance(field, fields.ScalarField):
        return SCALAR_TYPES[field.kind]
    if isinstance(field, fields.TupleField):
        return types.Tuple([SCALAR_TYPES[kind] for kind in field.kinds])
    if isinstance(field, fields.ManagedField):
        return _managed_type(field.kind)
    if isinstance(field, fields.ArrayField):
        return types.Array(numba.from_dtype(field.dtype), field.ndim, "C")
    if generators := accelerations.load("generators"):
        return generators.FieldGenerator()
    return samplers.GeneratorType()


def _managed_type(kind: Any) -> Any:
    if not isinstance(kind, tuple):
        return types.unicode_type if kind is str else SCALAR_TYPES[kind]
    container, *inside = kind
    if container is np.ndarray:
        return types.Array(numba.from_dtype(np.dtype(inside[0])), inside[1], "C")
    if container is tuple:
        return types.Tuple([*map(_managed_type, inside)])
    return (types.List if container is list else types.Set)(_managed_type(inside[0]))


def forward(kind: Any) -> Any:
    """The type of such an array in code that never counts indices from the end."""
    arrays = accelerations.load("arrays")
    return arrays.forward(kind) if arrays else kind


def _word(context: Any, builder: Any, block: Any, offset: int, kind: Any) -> Any:
    pointer_type = context.get_data_type(kind).as_pointer()
    address = builder.gep(block, [context.get_constant(types.intp, offset)])
    return builder.bitcast(address, pointer_type)


def _load(context: Any, builder: Any, block: Any, offset: int, kind: Any) -> Any:
    return context.unpack_value(builder, kind, _word(context, builder, block, offset, kind))


def _store(context: Any, builder: Any, block: Any, offset: int, kind: Any, value: Any) -> None:
    context.pack_value(builder, kind, value, _word(context, builder, block, offset, kind))


@unbox(PartType)
def _unbox(typ: PartType, obj: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(obj, "_address")
    block = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(block)


@infer_getattr
class _FieldTyping(AttributeTemplate):
    key = PartType

    def generic_resolve(self, typ: PartType, name: str) -> Any:
        if name in typ.cls._python_methods:
            return types.BoundFunction(_python_methods(typ.cls)[name], typ)
        return typ.field_types.get(name)


@lower_getattr_generic(PartType)
def _get_field(context: Any, builder: Any, typ: PartType, block: Any, name: str) -> Any:
    field, kind = typ.cls._fields[name], typ.field_types[name]

    def word(index: int, word_kind: Any) -> Any:
        return _load(context, builder, block, field.offset + index * fields.WORD, word_kind)

    if isinstance(field, fields.TupleField):
        return context.make_tuple(builder, kind, [word(i, item) for i, item in enumerate(kind)])
    if isinstance(field, fields.ArrayField):
        shape = [word(1 + axis, types.intp) for axis in range(kind.ndim)]
        return array_view(context, builder, kind, word(0, types.CPointer(kind.dtype)), shape)
    if isinstance(field, fields.GeneratorField):
        return _generator_view(context, builder, kind, word(0, types.voidptr), word(1, types.uintp))
    if isinstance(field, fields.ManagedField):
        context.nrt.incref(builder, kind, value := word(0, kind))
        return value
    return word(0, kind)


def _generator_view(context: Any, builder: Any, kind: Any, bitgen: Any, pcg64: Any) -> Any:
    bits = context.make_helper(builder, types.NumPyRandomBitGeneratorType("bit_generator"))
    members = ("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")
    for index, member in enumerate(members):  # the order of NumPy's bitgen_t
        setattr(bits, member, _load(context, builder, bitgen, index * fields.WORD, types.uintp))
    bits.state_address = pcg64
    bits.bit_generator = builder.ptrtoint(bitgen, context.get_value_type(types.uintp))
    generator = context.make_helper(builder, kind)
    generator.bit_generator = bits._getvalue()
    return generator._getvalue()


@lower_setattr_generic(PartType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (typ, given), (block, value) = signature.args, args
    field, kind = typ.cls._fields[name], typ.field_types[name]
    if isinstance(field, fields.ReferenceField):
        raise TypingError(f"compiled code cannot replace {name}; write {name}[:] = ... to fill it")
    value = context.cast(builder, value, given, kind)
    if isinstance(field, fields.ManagedField):
        context.nrt.incref(builder, kind, value)
        context.nrt.decref(builder, kind, _load(context, builder, block, field.offset, kind))
    if not isinstance(field, fields.TupleField):
        _store(context, builder, block, field.offset, kind, value)
        return
    for index, item in enumerate(cgutils.unpack_tuple(builder, value)):
        _store(context, builder, block, field.offset + index * fields.WORD, kind[index], item)


@intrinsic
def _release(typing_context: Any, typ: PartType) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for name, field in typ.cls._fields.items():
            if isinstance(field, fields.ManagedField):
                kind, place = typ.field_types[name], (args[0], field.offset)
                context.nrt.decref(builder, kind, _load(context, builder, *place, kind))
                _store(context, builder, *place, kind, context.get_constant_null(kind))
        return context.get_dummy_value()

    return types.none(typ), build


@overload_method(PartType, "release_managed", strict=False)
def _release_managed(part: Any) -> Any:
    """Frees the values of its managed fields, which must be assigned before they are next read."""
    return lambda part: _release(part)


@intrinsic
def _part_at(typing_context: Any, like: PartType, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[1], args[0].type)

    return like(like, address), build


@overload(operator.getitem, strict=False, jit_options={"forceinline": True})
def _item(held: Any, index: Any) -> Any:
    if isinstance(held, PartType) and held.cls is parts.PartList:
        return lambda held, index: _part_at(held.first, held.addresses[index])
    return None


@parts.until_edited
def _python_methods(cls: Any) -> dict[str, Any]:
    return {name: _python_method(cls, name) for name in cls._python_methods}


def _python_method(cls: Any, name: str) -> Any:
    """Types and lowers a call that goes out to Python, and passes on what that raises."""
    hint: Any = resolve_annotations(getattr(cls, name)).get("return")
    items = [SCALAR_TYPES[item] for item in get_args(hint)]
    returns = types.Tuple(items) if items else SCALAR_TYPES.get(hint, types.none)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call_python(cls._python_methods.index(name), context, builder, signature, values)

    class Method(AbstractTemplate):
        key = call

        def generic(self, args: Any, keywords: Any) -> Any:
            return returns(*map(types.unliteral, args)).replace(recvr=self.this)

        def get_impl_key(self, signature: Any) -> Any:
            return call

    lower_builtin(call, PartType, types.VarArg(types.Any))(call)
    return Method


def _call_python(index: int, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    python = context.get_python_api(builder)
    gil = python.gil_ensure()

    def leave_if(failed: Any) -> None:
        with cgutils.if_unlikely(builder, failed):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)

    owner = _load(context, builder, values[0], 0, types.pyobject)
    given = zip(signature.args[1:], values[1:])
    args = [python.from_native_value(types.unliteral(kind), value) for kind, value in given]
    methods = _load(context, builder, values[0], fields.WORD, types.pyobject)
    method = python.object_getattr(owner, python.tuple_getitem(methods, index))
    leave_if(cgutils.is_null(builder, method))
    result = python.call_function_objargs(method, args)
    python.decref(method)
    for arg in args:
        python.decref(arg)
    leave_if(cgutils.is_null(builder, result))
    native = python.to_native_value(signature.return_type, result)
    python.decref(result)
    leave_if(native.is_error)
    python.gil_release(gil)
    return native.value
