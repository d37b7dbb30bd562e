"""`Part`: a plain object whose methods compiled code can call."""

import ctypes
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args, get_origin

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inputs.annotations import resolve_annotations
from gymzoo.jit import dependencies, fields
from gymzoo.jit.declarations import Setting, State
from gymzoo.jit.fields import ArrayField, Field, PartField

Signature = tuple[Any, ...]
"""A part's class, then the signatures of the parts that it holds."""

MACHINERY = ("_block", "_address", "_signature", "_entries", "_entry")
Class = TypeVar("Class", bound=type)
Entries = dict[Any, Any]

_caches: list[Callable[[], None]] = [dependencies.all_code.clear, dependencies.users_code.clear]
"""How to empty each thing that holds compiled code, or was derived from it."""


def notice_edits(only_users: bool = False) -> None:
    """If code that has been compiled has since changed, compile it again at its next use."""
    if (dependencies.users_code if only_users else dependencies.all_code).has_changed():
        for clear in _caches:
            clear()


def until_edited(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Remembers the function's results until `notice_edits` finds a change."""
    cached = functools.cache(function)
    _caches.append(cached.cache_clear)
    return cached


def new_entries() -> Entries:
    entries: Entries = {}
    _caches.append(entries.clear)
    return entries


@functools.cache
def _entries_for(signature: Signature) -> Entries:
    return new_entries()


def trust_methods(cls: Class) -> Class:
    members = (getattr(member, "fget", member) for member in vars(cls).values())
    for method in filter(inspect.isfunction, members):
        vars(inspect.unwrap(method))["trusted"] = True
    return cls


class PartClass(type):
    def __setattr__(cls, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if inspect.isfunction(value):
            notice_edits()


@trust_methods
class Part(metaclass=PartClass):
    """An ordinary class whose annotated attributes live in memory shared with compiled code.

    Nothing is copied between the two sides, and compiled code counts no references. A field is an
    int, float or bool, a tuple of those, an array (see `fields.Floats`), a NumPy generator or
    another part. `Annotated[float, check]` vets assignments. Other attributes are Python's alone.

    A subclass stays interpreted unless it is declared with `compiled=True`, or with `trusted=True`,
    which also promises that its indices are never negative or out of bounds, so none is checked.
    """

    _fields: ClassVar[dict[str, Field]] = {}
    _block_type: ClassVar[Any]
    _compiles: ClassVar[bool]
    _trusted: ClassVar[bool]
    _python_methods: ClassVar[tuple[str, ...]]
    _layout: ClassVar[str]
    """All that compiled code assumes about the block."""
    _declarations: ClassVar[dict[str, Setting | State]] = {}
    _saved: ClassVar[dict[str, State]] = {}
    """The fields declared as saved, and any that a class that is not trusted leaves undeclared."""
    episodic: ClassVar[bool] = False
    """Whether the agent that holds it calls its `reset` between episodes."""
    saves_fields: ClassVar[bool] = True
    """False for a part that a file holds as one value."""
    _read_only: ClassVar[bool] = False
    _block: Any
    _address: Any

    def __init_subclass__(
        cls, compiled: bool = False, trusted: bool = False, **options: Any
    ) -> None:
        super().__init_subclass__(**options)
        cls._compiles, cls._trusted = compiled or trusted, trusted
        if trusted:
            trust_methods(cls)
        hints: dict[str, Any] = {}
        saved_unasked: set[str] = set()
        for base in reversed(cls.__mro__):
            if getattr(base, "_compiles", True):
                own = resolve_annotations(base)
                hints.update(own)
                saved_unasked |= set() if getattr(base, "_trusted", True) else own.keys()
        cls._declarations, cls._fields = _declarations_of(cls), {}
        methods = inspect.getmembers(cls, lambda member: hasattr(member, "stays_python"))
        cls._python_methods = tuple(name for name, _ in methods)
        offset = 2 * fields.WORD  # the first two point at the object and at those names
        for name, hint in hints.items():
            if field := _field(name, offset, hint, cls._declarations.get(name)):
                cls._fields[name] = field
                setattr(cls, name, field)
                offset += field.words.size
        states = dict.fromkeys(sorted(saved_unasked), State(True)) | cls._declarations
        cls._saved = {
            name: state
            for name, state in states.items()
            if name in cls._fields and isinstance(state, State) and state.saved
        }
        cls._block_type = ctypes.c_int64 * (offset // fields.WORD)
        cls._layout = repr((trusted, cls._python_methods, [*cls._fields.values()]))

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        part = super().__new__(cls)
        part._block = cls._block_type(id(part), id(cls._python_methods))
        part._address = ctypes.addressof(part._block)
        part._block.made_for = cls._layout, cls._python_methods  # which keeps those names alive
        return part

    @cached_property
    def _signature(self) -> Signature:
        held = (name for name, field in self._fields.items() if isinstance(field, PartField))
        return (type(self), *(self.__dict__[name]._signature for name in held))

    @cached_property
    def _entries(self) -> Entries:
        return _entries_for(self._signature)

    def use_present_code(self, only_users: bool = False) -> None:
        """Take up any edit to its methods or their globals, or a reload of its class."""
        notice_edits(only_users)
        if self._block.made_for[0] != self._layout:
            raise InputError(
                f"the attributes of {type(self).__name__} have changed since this one was made; "
                "make a new one"
            )
        if self._signature[0] is not type(self):
            del self._signature
            for name in ("_entries", "_entry"):
                vars(self).pop(name, None)

    def grow(self, name: str, rows: int, fill: float = 0, limit: int = 2**62) -> None:
        """Lengthen an array to at least `rows`. Compiled code must hold no view of the old one."""
        old, field = getattr(self, name), self._fields[name]
        assert isinstance(field, ArrayField) and field.grows
        if rows > len(old):
            new = np.zeros((min(max(rows, 2 * len(old)), limit), *old.shape[1:]), old.dtype)
            new[: len(old)] = old
            if fill:
                new[len(old) :] = fill
            field.replace(self, new)

    def share(self, name: str, array: np.ndarray) -> None:
        """Hold this very array, where an assignment would copy it into the present one."""
        field: Any = self._fields[name]
        field.replace(self, array)

    def grow_rows(self, size: str, rows: int, limit: int = 2**60) -> None:
        """Lengthen all the arrays that are declared with these `rows`."""
        for name, state in self._declarations.items():
            if isinstance(state, State) and state.rows == size:
                self.grow(name, rows * state.per_row, state.fill, limit * state.per_row)

    def grow_scratch(self, size: str, rows: int) -> None:
        """Make the unsaved ones exactly as long as those that have just been loaded."""
        for name, state in self._declarations.items():
            if isinstance(state, State) and state.rows == size and not state.saved:
                field: Any = self._fields[name]
                field.replace(
                    self, np.zeros((rows * state.per_row, *getattr(self, name).shape[1:]))
                )

    def make_part(self, name: str, *args: Any) -> None:
        """Of the class that the field is annotated with, which a subclass may have changed."""
        field: Any = self._fields[name]
        setattr(self, name, field.kind(*args))

    @staticmethod
    def stand_in(signature: Signature) -> Any:
        """One that compiled code takes for this kind. That must not touch its unset parts."""
        part = signature[0].__new__(signature[0])
        vars(part)["_signature"] = signature
        return part

    @classmethod
    def calling_on_each(cls, method: str, flag: str) -> Callable[..., None]:
        """A method that calls that of each part whose class has the flag.

        Numba cannot loop over fields, so this is written out as source, as dataclasses do.
        """
        held = (
            f for f in cls._fields.values() if isinstance(f, PartField) and getattr(f.kind, flag)
        )
        calls = "".join(f"    self.{field.name}.{method}()\n" for field in held)
        scope: dict[str, Any] = {"__name__": __name__}
        exec(f"def {method}_parts(self):\n{calls}    return None", scope)
        function: Callable[..., None] = scope[f"{method}_parts"]
        vars(function)["trusted"] = True
        return function

    def writer(self, name: str) -> Callable[..., None]:
        """The quickest way to fill a tuple field. It takes the items as its arguments."""
        field = self._fields[name]
        return functools.partial(field.words.pack_into, self._block, field.offset)

    def field_values(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name, field in self._fields.items()
            if name in self.__dict__ or isinstance(field, fields.ScalarField | fields.TupleField)
        }

    def saved_declarations(self) -> dict[str, State]:
        return (
            self._saved
            if self._trusted
            else {name: state for name, state in self._saved.items() if name in self.field_values()}
        )

    def parts(self, saved_only: bool = False) -> Iterator["Part"]:
        """Itself, and then all that it holds."""
        yield self
        for name in self._saved if saved_only else self._fields:
            if isinstance(held := vars(self).get(name), Part):
                yield from held.parts(saved_only)

    def check_indices(self) -> None:
        """Raise if a field would send compiled code outside an array. Called after a restore."""

    def attributes(self) -> list[Any]:
        """The objects that it holds, as fields or not."""
        return [value for name, value in vars(self).items() if name not in MACHINERY]

    def is_self_contained(self) -> bool:
        """Whether its compiled methods are known to change nothing but its fields."""
        return self._trusted and not self._python_methods

    def contents(self) -> tuple[bytes, dict[str, Any]]:
        """Its scalars, and which objects it holds. Those objects' contents are not included."""
        return bytes(self._block), dict(vars(self))

    def restore_contents(self, contents: tuple[bytes, dict[str, Any]]) -> None:
        block_of(self)[:] = contents[0]
        vars(self).update(contents[1])

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in self.__dict__.items() if k not in MACHINERY} | self.field_values()

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            if isinstance(value, np.ndarray) and not (value.flags.writeable or self._read_only):
                value = fields.writable_copy(value)  # joblib maps a large array read-only
            if name in self._fields:
                self._fields[name].store(self, value)
            else:
                self.__dict__[name] = value


def _declarations_of(cls: type[Part]) -> dict[str, Setting | State]:
    """Its own, which are taken out of the class, over those of its bases."""
    found: dict[str, Setting | State] = {}
    for base in reversed(cls.__mro__[1:]):
        found |= vars(base).get("_declarations", {})
    for name, value in [*vars(cls).items()]:
        if isinstance(inherited := found.get(name), Setting) and not isinstance(value, Setting):
            value = dataclasses.replace(inherited, default=value)
        if isinstance(value, Setting | State):
            found[name] = value.over(inherited) if isinstance(value, Setting) else value
            delattr(cls, name)
    return found


def _field(name: str, offset: int, hint: Any, declaration: Any) -> Field | None:
    hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    check = (
        checks.numbers
        if getattr(declaration, "finite", False)
        else next(filter(callable, notes), None)
    )
    if isinstance(hint, fields.Managed):
        return fields.ManagedField(name, offset, hint.kind)
    if hint in (int, float, bool):
        return fields.ScalarField(name, offset, hint, check)
    if get_origin(hint) is tuple and all(kind in (int, float, bool) for kind in get_args(hint)):
        return fields.TupleField(name, offset, get_args(hint))
    if hint is np.random.Generator:
        return fields.GeneratorField(name, offset)
    if notes and isinstance(notes[0], int):
        (dtype,) = get_args(get_args(hint)[-1]) or get_args(hint)[-1:]
        return ArrayField(
            name,
            offset,
            dtype,
            notes[0],
            fields.GROWS in notes or getattr(declaration, "rows", None) is not None,
            check,
        )
    if isinstance(hint, type) and issubclass(hint, Part):
        return PartField(name, offset, hint, check)
    return None


class PartList(Part, trusted=True):
    """Parts of one signature, which compiled code can index."""

    first: Part
    addresses: fields.Ints

    def __init__(self, items: Sequence[Part]) -> None:
        assert len({item._signature for item in items}) == 1
        self.items, self.first = list(items), items[0]
        self.addresses = np.array([item._address for item in items])

    def __getitem__(self, index: int) -> Any:
        return self.items[index]

    def __reduce__(self) -> tuple[Any, ...]:
        return PartList, (self.items,)  # the copies will have other addresses


def block_of(part: Part) -> memoryview:
    """The bytes of its scalars, and of the addresses of what it holds."""
    return memoryview(part._block).cast("B")


def classes_in(signature: Signature) -> list[type[Part]]:
    return [signature[0], *(cls for held in signature[1:] for cls in classes_in(held))]


def compiles(value: object) -> bool:
    """Whether `value` is a part that compiled code can take."""
    return isinstance(value, Part) and all(cls._compiles for cls in classes_in(value._signature))
