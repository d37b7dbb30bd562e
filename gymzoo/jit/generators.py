"""`rng.random()` for a part's generator, with NumPy's default PCG64 stepped in line.

NumPy hands out its generators as function pointers, and a call through one makes the loop spill
its registers and reload its fields. The stream is the same either way.
"""

import ctypes
import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, overload_method, register_model
from numba.np.random.generator_core import NumPyRandomGeneratorTypeModel, next_double

from gymzoo.jit.fields import PCG64_MULTIPLIER, pcg64_address
from gymzoo.jit.samplers import GeneratorType

WORD, DOUBLE_WORD = ir.IntType(64), ir.IntType(128)


class FieldGenerator(GeneratorType):
    """Its bit generator's `state_address` is that of PCG64's state and increment, or 0."""


register_model(FieldGenerator)(NumPyRandomGeneratorTypeModel)


@intrinsic
def _step_pcg64(typing_context: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        high_word_first = _stores_high_word_first()

        def convert_layout(value: Any) -> Any:
            if not high_word_first:
                return value
            shift = DOUBLE_WORD(64)
            return builder.or_(builder.shl(value, shift), builder.lshr(value, shift))

        state, increment = (
            builder.inttoptr(builder.add(args[0], WORD(offset)), DOUBLE_WORD.as_pointer())
            for offset in (0, 16)
        )
        old = convert_layout(builder.load(state, align=8))
        product = builder.mul(old, DOUBLE_WORD(PCG64_MULTIPLIER))
        new = builder.add(product, convert_layout(builder.load(increment, align=8)))
        builder.store(convert_layout(new), state, align=8)
        high = builder.trunc(builder.lshr(new, DOUBLE_WORD(64)), WORD)
        folded, turn = builder.xor(high, builder.trunc(new, WORD)), builder.lshr(high, WORD(58))
        back = builder.and_(builder.neg(turn), WORD(63))
        bits = builder.or_(builder.lshr(folded, turn), builder.shl(folded, back))
        whole = builder.sitofp(builder.lshr(bits, WORD(11)), ir.DoubleType())
        return builder.fmul(whole, ir.DoubleType()(2.0**-53))

    return types.float64(address), build


@intrinsic
def _state_address(typing_context: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_helper(builder, bits, args[0]).state_address

    return types.uintp(bits), build


def _one(rng: Any, size: Any = None) -> Any:
    address = _state_address(rng.bit_generator)
    return _step_pcg64(address) if address else next_double(rng.bit_generator)


def _several(rng: Any, size: Any = None) -> Any:
    return rng.uniform(0.0, 1.0, size)


@overload_method(FieldGenerator, "random", jit_options={"forceinline": True})
def _random(rng: Any, size: Any = None) -> Any:
    return _several if isinstance(size, types.Integer | types.BaseTuple) else _one


def _read_state(rng: np.random.Generator, high_word_first: bool) -> list[int]:
    """Return PCG64's state and increment, from the bytes that `_step_pcg64` reads."""
    content = ctypes.string_at(pcg64_address(rng), 32)
    values = [int.from_bytes(half, sys.byteorder) for half in (content[:16], content[16:])]
    if high_word_first:
        return [(value << 64 | value >> 64) % 2**128 for value in values]
    return values


def _stores_high_word_first() -> bool:
    """Without a 128-bit type, as with MSVC, NumPy uses a struct of two words: high, then low."""
    rng = np.random.default_rng(0)
    return bool(_read_state(rng, True)[0] == rng.bit_generator.state["state"]["state"])


def works() -> bool:
    """Takes the same step in Python, from the same bytes, and compares it with NumPy's."""
    rng = np.random.default_rng(0)
    state, increment = _read_state(rng, _stores_high_word_first())
    high, low = divmod((state * PCG64_MULTIPLIER + increment) % 2**128, 2**64)
    folded, turn = high ^ low, high >> 58
    bits = (folded >> turn | folded << (-turn & 63)) % 2**64
    return bool((bits >> 11) * 2.0**-53 == rng.random())
