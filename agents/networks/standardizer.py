"""Running means and standard deviations of observations, which outliers do not distort."""

import math

import numpy as np

from gymzoo.inputs import checks
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Bools, Floats, Ints
from gymzoo.jit.functions import not_inlined
from gymzoo.jit.parts import Part

MAX_Z_SCORE = 8.0
MAX_MAGNITUDE = 1e140
"""Values are clipped to this, so that their squares are finite."""
MAX_OUTLIER_FRACTION = 1 / 64
THRESHOLD_FACTOR = 3.0
MAX_THRESHOLD_RATE = 0.2
THRESHOLD_RATE_SCALE = 1000.0
"""A threshold's relative step is this divided by the sample count, up to MAX_THRESHOLD_RATE."""
WINDOW_BOUNDARIES = (4, 32, 256, 2048)
"""In changes of a coordinate's value. Each window holds 7/8 of the changes up to its end."""


class RunningMoments(Part, trusted=True):
    """Welford's algorithm for each coordinate, skipping outliers.

    An outlier is further from the mean than a threshold of at least MAX_Z_SCORE deviations. The
    threshold tracks THRESHOLD_FACTOR times the 1 - MAX_OUTLIER_FRACTION quantile of that distance,
    so values that are more frequent than that fraction are soon included, however far they are.
    """

    means: Floats = saved(finite=True)
    variances: Floats = saved(finite=True)
    thresholds: Floats = saved(finite=True)

    def __init__(self, means: np.ndarray, variances: np.ndarray) -> None:
        self.means = means
        self.variances = variances
        self.thresholds = np.zeros(len(means))

    def add_value(self, i: int, value: float, count: int) -> None:
        """`value` is sample number `count`, from 1. The initial variance counts as one sample."""
        deviation = value - self.means[i]
        threshold = max(self.thresholds[i], MAX_Z_SCORE * math.sqrt(self.variances[i]))
        rate = min(THRESHOLD_RATE_SCALE / count, MAX_THRESHOLD_RATE)
        if THRESHOLD_FACTOR * abs(deviation) > threshold:
            self.thresholds[i] = threshold * (1.0 + rate)
        else:
            self.thresholds[i] *= 1.0 - rate * MAX_OUTLIER_FRACTION
        if 0.0 < threshold < abs(deviation):
            return
        self.means[i] += deviation / count
        square = deviation * (value - self.means[i])
        self.variances[i] += (square - self.variances[i]) / (count + 1)

    def reset_coordinate(self, i: int, mean: float, variance: float) -> None:
        self.means[i] = mean
        self.variances[i] = variance
        self.thresholds[i] = 0.0

    def check_indices(self) -> None:
        checks.non_negative("a saved variance", self.variances.min())


class Standardizer(Part, trusted=True):
    """Maps coordinate i to (x - moments.means[i]) * scales[i].

    An outlier cannot be recognised until a coordinate has varied, and its declared bounds may be
    far too wide. So the moments are also estimated afresh over a few early windows, which replace
    them if the standard deviation in use is over MAX_Z_SCORE times the window's.
    """

    adapts: Bools
    moments: RunningMoments = saved()
    count: int = saved(up_to="any")
    variance_floors: Floats
    uses_floor: Bools = saved()
    scales: Floats
    window: RunningMoments = saved()
    """Repeated values are left out, so that a coordinate at rest does not shrink its variance."""
    previous_values: Floats = saved(finite=True)
    change_counts: Ints = saved(up_to="any")

    def __init__(
        self, adapts: np.ndarray, means: np.ndarray, variances: np.ndarray, floors: np.ndarray
    ) -> None:
        size = len(adapts)
        self.adapts = adapts
        self.moments = RunningMoments(means, variances)
        self.variance_floors = floors
        self.uses_floor = np.ones(size, np.bool_)
        self.scales = np.zeros(size)
        self.window = RunningMoments(np.zeros(size), np.zeros(size))
        self.previous_values = np.zeros(size)
        self.change_counts = np.zeros(size, np.int64)
        self.check_indices()

    @not_inlined
    def update_statistics(self, x: Floats) -> None:
        self.count += 1
        for i in range(len(x)):
            if self.adapts[i]:
                value = min(max(x[i], -MAX_MAGNITUDE), MAX_MAGNITUDE)
                self.moments.add_value(i, value, self.count)
                is_windowed = self.change_counts[i] < WINDOW_BOUNDARIES[-1]
                if is_windowed and value != self.previous_values[i]:
                    self.update_window(i, value)
                variance = self.get_variance(i)
                self.scales[i] = 1.0 / math.sqrt(variance) if variance > 0.0 else 0.0

    def get_variance(self, i: int) -> float:
        floor = self.variance_floors[i] if self.uses_floor[i] else 0.0
        return float(self.moments.variances[i] + floor)

    @not_inlined
    def update_window(self, i: int, value: float) -> None:
        self.previous_values[i] = value
        self.change_counts[i] += 1
        change_count = self.change_counts[i]
        start = 0
        for boundary in WINDOW_BOUNDARIES:
            if boundary < change_count:
                start = boundary
        window = self.window
        window.add_value(i, value, change_count - start)
        if change_count in WINDOW_BOUNDARIES:
            if start > 0 and self.get_variance(i) > MAX_Z_SCORE**2 * window.variances[i]:
                self.moments.reset_coordinate(i, window.means[i], window.variances[i])
                self.uses_floor[i] = False
            window.reset_coordinate(i, 0.0, 0.0)

    def check_indices(self) -> None:
        """This runs after loading, so it also recomputes `scales`."""
        floors = np.where(self.uses_floor, self.variance_floors, 0.0)
        variances = checks.numbers("the inputs' variance", self.moments.variances + floors)
        self.scales = 1.0 / np.sqrt(np.where(variances > 0, variances, np.inf))
