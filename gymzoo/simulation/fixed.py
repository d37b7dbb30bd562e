"""Containers that refuse edits, for the table `P` of an environment whose model is fixed."""

from typing import Any

from gymzoo.errors import InputError


def _refuse_edit(*_: Any, **__: Any) -> Any:
    raise InputError(
        "this table is only a view of the environment's model, so editing it would change "
        "nothing; edit a copy.deepcopy of it, or build another with FiniteMDP.from_arrays"
    )


class FixedDict(dict[Any, Any]):
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = _refuse_edit
    setdefault = update = _refuse_edit

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class FixedList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = append = clear = extend = _refuse_edit
    insert = pop = remove = reverse = sort = _refuse_edit

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)
