"""The digest that names machine code in the disk cache changes with all that Numba compiles in."""

import collections
import enum
import sys

import numba
import numpy as np
import pytest

from gymzoo.jit.dependencies import digest_of
from gymzoo.jit.parts import Part

pytestmark = pytest.mark.compatibility


def compute_digest(expression, trusted, **global_values):
    """Return the digest of a function that calls a method which evaluates `expression`."""
    scope = {"__name__": __name__, **global_values}
    exec(f"def compute_value(self, x):\n    return {expression}", scope)
    members = {"compute_value": scope["compute_value"]}
    cls = type(Part)("Example", (Part,), members, compiled=True, trusted=trusted)
    return digest_of(lambda part: part.compute_value(0), [cls])


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ("x[1:3]", "x[1:4]"),
        ("x[::2, 0]", "x[::3, 0]"),
        ("x[..., 0]", "x[None, 0]"),
        ("x + 1", "x + 2"),
        ("x * 0.0", "x * -0.0"),
        ("x in {'a', 'b'}", "x in {'a', 'c'}"),
        ("[y[:1] for y in x]", "[y[:2] for y in x]"),
        ("lambda y: y[:1]", "lambda y: y[:2]"),
    ],
)
def test_an_edited_constant_changes_the_digest(original, edited, trusted):
    digest = compute_digest(original, trusted)
    assert digest is not None
    assert digest == compute_digest(original, trusted)
    assert digest != compute_digest(edited, trusted)


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize(
    ("original", "edited"),
    [
        (slice(1, 3), slice(1, 4)),
        (range(3), range(4)),
        (np.dtype("f4"), np.dtype("f8")),
        (int, float),
        (np.zeros(1, "i4,f4"), np.zeros(1, "f4,i4")),
        (enum.Enum("Move", {"LEFT": 1}), enum.Enum("Move", {"LEFT": 2})),
        (enum.Enum("Move", {"LEFT": 1}).LEFT, enum.Enum("Move", {"LEFT": 2}).LEFT),
        (collections.namedtuple("Point", "x y"), collections.namedtuple("Point", "y x")),
    ],
)
def test_an_edited_global_changes_the_digest(original, edited, trusted):
    digest = compute_digest("VALUE", trusted, VALUE=original)
    assert digest is not None
    assert digest != compute_digest("VALUE", trusted, VALUE=edited)


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize("value", [numba.float32, np.polynomial.Polynomial([1.0, 2.0])])
def test_an_unknown_value_that_numba_accepts_prevents_caching(value, trusted):
    assert compute_digest("VALUE", trusted, VALUE=value) is None


def test_a_python_only_object_does_not_prevent_caching_trusted_code():
    assert compute_digest("VALUE", trusted=True, VALUE={"stream": sys.stdout}) is not None
