"""The base of models, which never change and so can be shared."""

from typing import Any, Self

import numpy as np

from gymzoo.jit.parts import Part


class Frozen(Part, trusted=True):
    """A subclass's constructor ends with `_freeze`."""

    _read_only, saves_fields = True, False

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._freeze()

    def __setattr__(self, name: str, value: Any) -> None:
        if "_frozen" in self.__dict__:
            raise AttributeError(f"a {type(self).__name__} cannot be changed; build a new one")
        super().__setattr__(name, value)

    def _freeze(self) -> None:
        for value in self.field_values().values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self.__dict__["_frozen"] = True
