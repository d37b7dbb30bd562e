"""Features that are smooth functions of all the coordinates."""

import itertools
import math

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.features.base import Features, check_room
from gymzoo.inputs import checks
from gymzoo.jit.fields import Floats, Ints, Ints2D
from gymzoo.jit.functions import compiled


class Basis(Features, trusted=True):
    """One feature for each list of whole numbers, with a number for each coordinate."""

    terms: Ints2D
    scaled: Floats

    def __init__(self, coordinates: Coordinates, name: str, terms: np.ndarray) -> None:
        coordinates.require_bounds(True)
        super().__init__(coordinates, name, len(terms), len(terms))
        self.terms, self.scaled = terms, np.zeros(coordinates.size)

    def feature(self, term: Ints) -> float:
        raise NotImplementedError

    @compiled
    def fill(self, x: Floats, indices: Ints, values: Floats) -> int:
        for i in range(len(x)):
            self.scaled[i] = self.coordinates.scaled(x, i)
        for j in range(self.size):
            indices[j], values[j] = j, self.feature(self.terms[j])
        return self.size


class Fourier(Basis, trusted=True):
    """cos(pi c . x) for each c in {0, ..., order}^d, x scaled from 0 to 1 (equation 9.18)."""

    def __init__(self, coordinates: Coordinates, order: int | None = None) -> None:
        d = coordinates.size
        order = max(1, min(7, int(1000 ** (1 / d)) - 1)) if order is None else order
        check_room("fourier", (checks.count("order", order) + 1) ** min(d, 64), d)
        terms = np.indices((int(order) + 1,) * d).reshape(d, -1).T
        super().__init__(coordinates, f"fourier(order={order})", terms)

    def feature(self, term: Ints) -> float:
        phase = 0.0
        for i in range(len(term)):
            phase += term[i] * self.scaled[i]
        return math.cos(math.pi * phase)


class Polynomial(Basis, trusted=True):
    """Every product of at most `degree` coordinates, each scaled from -1 to 1."""

    def __init__(self, coordinates: Coordinates, degree: int = 3) -> None:
        d, degree = coordinates.size, checks.count("degree", degree, 0, 100)
        check_room("polynomial", math.comb(d + degree, degree), d)
        products = itertools.combinations_with_replacement(range(d + 1), degree)
        terms = [np.bincount(np.array(factors, int), minlength=d + 1)[1:] for factors in products]
        super().__init__(coordinates, f"polynomial(degree={degree})", np.array(terms))

    def feature(self, term: Ints) -> float:
        product = 1.0
        for i in range(len(term)):
            for _ in range(term[i]):
                product *= 2.0 * self.scaled[i] - 1.0
        return product
