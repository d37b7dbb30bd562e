"""A stand-in for a count or a log that the environment adds to, but may never consult."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from gymzoo.tabulation.reals import Draw


class Tally:
    """Absorbs additions. Any other use calls `consulted`, which starts the search again."""

    def __init__(self, consulted: Callable[[], NoReturn]) -> None:
        self.consulted = consulted

    def _absorb(self, *_: Any) -> "Tally":
        return self

    def _consult(self, *_: Any, **__: Any) -> NoReturn:
        self.consulted()

    def append(self, item: Any) -> None:
        pass

    __add__ = __radd__ = __sub__ = __rsub__ = _absorb
    __getattr__ = __array_ufunc__ = _consult
    __class__ = property(_consult)


_USES = (
    "bool int float index round floor ceil trunc abs neg pos invert hash eq ne lt le gt ge len "
    "iter reversed contains getitem setitem delitem call str repr format reduce_ex"
)
_OPERATORS = "mul truediv floordiv mod divmod pow matmul and or xor lshift rshift"
for _name in [*_USES.split(), *(side + x for x in _OPERATORS.split() for side in ("", "r"))]:
    setattr(Tally, f"__{_name}__", Tally._consult)

TALLIED = frozenset((int, float, list, np.int64, np.int32, np.float64, np.float32, Draw, Tally))
"""The types that a tally can stand for. With `None` or `True`, a test by `is` would go unseen."""
