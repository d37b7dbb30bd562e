"""Small operations on vectors, as plain loops: whole-array expressions compile slowly."""

from typing import Any

from gymzoo.jit.functions import inlined


@inlined
def copy_into(out: Any, source: Any) -> None:
    for i in range(len(source)):
        out[i] = source[i]
