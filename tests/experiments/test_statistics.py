import numpy as np
import pytest
import scipy.stats

from gymzoo import InputError
from gymzoo.experiments.statistics import interquartile_mean, mean_interval, paired_difference

TRIALS = 1000


def assert_covers(intervals, truth, level):
    """Within three standard errors of the stated rate."""
    covered = np.asarray((intervals[1] <= truth) & (truth <= intervals[2]))
    margin = 3 * (level * (1 - level) / covered.size) ** 0.5
    assert covered.mean() == pytest.approx(level, abs=margin)


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize(
    ("kind", "seeds", "truth"),
    [("normal", 5, 0), ("normal", 30, 0), ("exponential", 30, 1), ("uniform", 100, 0.5)],
)
def test_intervals_cover_the_true_mean_at_their_stated_rate(kind, seeds, truth, level):
    scores = getattr(np.random.default_rng(0), kind)(size=(seeds, TRIALS))
    assert_covers(mean_interval(scores, level), truth, level)


def test_so_do_those_of_the_interquartile_mean():
    samples = np.random.default_rng(0).standard_t(2, size=(400, 20))
    assert_covers(np.transpose([interquartile_mean(scores) for scores in samples]), 0, 0.95)


def test_pairing_cancels_what_the_seeds_share():
    rng = np.random.default_rng(0)
    shared = 100 * rng.normal(size=(20, TRIALS))
    lead = paired_difference(shared + 1 + rng.normal(size=shared.shape), shared)
    assert_covers(lead, 1, 0.95)
    assert (lead.high - lead.low).max() < 2
    with pytest.raises(InputError, match="equally many"):
        paired_difference([1, 2], [1])


def test_the_interquartile_mean_is_that_of_the_middle_half():
    scores = np.random.default_rng(0).exponential(size=40)
    assert interquartile_mean(scores).value == pytest.approx(scipy.stats.trim_mean(scores, 0.25))
    # The middle half of five is 2.5 runs: (0.75 * 1 + 2 + 0.75 * 7) / 2.5.
    assert interquartile_mean([1000, 0, 1, 2, 7]).value == pytest.approx(3.2)


@pytest.mark.filterwarnings("error")
def test_few_tied_and_missing_scores():
    assert mean_interval([3, 3, 3]) == interquartile_mean([3, 3, 3, 3]) == (3, 3, 3)
    assert mean_interval([0.1] * 300) == pytest.approx((0.1, 0.1, 0.1))  # their mean is rounded
    assert mean_interval([0, 2]) == pytest.approx((1, 1 - 12.7062, 1 + 12.7062), abs=1e-4)
    assert mean_interval([4, np.nan]) == pytest.approx((4, np.nan, np.nan), nan_ok=True)
    assert np.isnan([mean_interval([]), interquartile_mean([np.nan])]).all()
    _, low, high = mean_interval([-17] * 8 + [-17.001, -1000])
    assert -1000 <= low < -115.3 < high < 110


@pytest.mark.parametrize("lucky", [1, 2, 3])
def test_a_few_lucky_seeds_give_about_the_exact_binomial_bound(lucky):
    exact = scipy.stats.binomtest(lucky, 200).proportion_ci().high
    assert mean_interval(np.arange(200) < lucky).high == pytest.approx(exact, rel=0.35)
