import numpy as np
import pytest
from helpers import feed, spaces
from scipy import stats

import gymzoo
from gymzoo import InputError
from gymzoo.agents import PosteriorPredictive
from gymzoo.agents.bayes.posterior import Posterior
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part


class Dice(Part, compiled=True):
    rng: np.random.Generator

    def __init__(self):
        self.rng = np.random.default_rng(0)


@compiled
def imagine(posterior, dice, histories):
    """histories[model, try] <- one step from state 0 by action 0, with a new model for each row."""
    for row in histories:
        posterior.draw(dice.rng)
        for step in row:
            step[0], step[1], step[2] = posterior.simulate(0, 0, dice.rng)


def imagined(posterior, models, tries):
    histories = np.zeros((models, tries, 3))
    imagine(posterior, Dice(), histories)
    return histories.transpose(2, 0, 1)


def dense(mdp):
    """[s, a, s'], with termination last."""
    table = np.zeros((mdp.mask.size, mdp.n_states + 1))
    pairs = np.arange(mdp.mask.size).repeat(np.diff(mdp.offsets))
    np.add.at(table, (pairs, mdp.continuations), mdp.probabilities)
    return table.reshape(*mdp.mask.shape, -1)


def test_the_predictive_and_expected_mdp_by_hand():
    agent = PosteriorPredictive(*spaces(3, 2), rewards=[0, 10])
    feed(agent, (0, 1, 10, 2), (0, 1, 10, 2), (0, 1, 0, 1, False, True))
    successors, rewards = agent.posterior.predictive(0, 1)
    assert successors == pytest.approx(np.array([1 / 3, 1 / 3 + 1, 1 / 3 + 2, 0]) / 4)
    assert rewards == pytest.approx([1.5 / 4, 2.5 / 4])
    mdp = agent.posterior.expected_mdp()
    assert dense(mdp)[0, 1] == pytest.approx(successors)
    assert mdp.expected_rewards == pytest.approx(np.array([[5, 6.25], [5, 5], [5, 5]]))
    assert agent.uncertainty()[0, 1] == pytest.approx(10 * stats.beta(2.5, 1.5).std())

    feed(agent, (0, 1, 0, 1, True))  # termination becomes an outcome, for every pair
    assert agent.posterior.predictive(0, 1)[0] == pytest.approx(np.array([1, 4, 7, 4]) / 16)
    assert dense(agent.posterior.expected_mdp())[2, 0] == pytest.approx([0.25] * 4)


def test_a_prior_of_your_own_by_hand():
    prior = [[[3, 0, 1]], [[0, 2, 0]]]
    posterior = Posterior(2, 1, rewards=[0, 1], reward_prior=[1, 4], transition_prior=prior)
    posterior.add(0, 0, 0.0, 1, False)
    successors, rewards = posterior.predictive(0, 0)
    assert successors == pytest.approx([0.6, 0.2, 0.2]) and rewards == pytest.approx([2 / 6, 4 / 6])
    assert posterior.sample(0).outcomes(1, 0)[0][:2] == (1.0, 1)


def test_normal_gamma_matches_the_batch_formula_and_draws_students_t():
    seen, (mean, strength, shape, rate) = np.array([1.0, 4.0, 2.5, 7.0]), (-1, 2, 3, 5)
    posterior = Posterior(1, 5000, reward_prior=(mean, strength, shape, rate))
    for a in range(5000):
        for reward in seen:
            posterior.add(0, a, reward, 0, False)
    centre = (strength * mean + seen.sum()) / (strength + 4)
    rate += 4 * seen.var() / 2 + strength * 4 * (seen.mean() - mean) ** 2 / (2 * (strength + 4))
    scale = np.sqrt(rate / ((shape + 2) * (strength + 4)))
    assert posterior.expected_mdp().expected_rewards == pytest.approx(centre)
    assert posterior.rewards.uncertainty() == pytest.approx(scale)
    means = posterior.sample(0).expected_rewards[0]
    assert stats.kstest(means, stats.t(10, centre, scale).cdf).pvalue > 0.001

    lone = Posterior(1, 1, reward_prior=(centre, 6, 5, rate))
    rewards = imagined(lone, 5000, 1)[0].ravel()
    assert stats.kstest(rewards, stats.t(10, centre, scale * 7**0.5).cdf).pvalue > 0.001


@pytest.mark.parametrize("prior", [0.01, 0.25, 0.35, 2.0, [0.1, 0.5, 1.0, 3.0]])
@pytest.mark.parametrize("seen", [(), (1, 1, 3)])
def test_samples_have_the_dirichlets_means_and_covariances(prior, seen):
    actions, values = 4000, np.array([0, 1, 2, 10])
    posterior = Posterior(4, actions, values, reward_prior=prior, transition_prior=prior)
    for a in range(actions):
        for outcome in seen:
            posterior.add(0, a, values[outcome], outcome, False)
    truth = stats.dirichlet(np.add(prior, np.bincount(np.array(seen, int), minlength=4)))
    models = [posterior.sample(seed) for seed in range(5)]
    chances = np.concatenate([dense(model)[0, :, :4] for model in models])
    rewards = np.concatenate([model.expected_rewards[0] for model in models])

    def agrees(draws, expected):
        return (abs(draws.mean(0) - expected) < 4.5 * stats.sem(draws)).all()

    gaps = chances - truth.mean()
    assert agrees(chances, truth.mean())
    assert agrees(gaps[:, :, np.newaxis] * gaps[:, np.newaxis], truth.cov())
    assert agrees(rewards, truth.mean() @ values)
    assert agrees((rewards - truth.mean() @ values) ** 2, values @ truth.cov() @ values)


@pytest.mark.parametrize(
    ("prior", "shares"), [(1e-300, [0.5, 0.5]), (1e-4, [0.5, 0.5]), ([1e-30, 3e-30], [0.25, 0.75])]
)
def test_tiny_pseudo_counts_put_all_on_one_outcome(prior, shares):
    model = Posterior(2, 2000, [0, 1], reward_prior=prior, transition_prior=prior).sample(0)
    chances = dense(model)[..., :2].reshape(-1, 2)
    assert chances.max(axis=1).mean() > 0.999
    assert chances.mean(axis=0) == pytest.approx(shares, abs=0.03)
    assert model.expected_rewards.mean() == pytest.approx(shares[1], abs=0.03)


def test_steps_in_one_drawn_model_follow_polyas_urn():
    posterior = Posterior(2, 1, rewards=[0, 1], reward_prior=1, terminates=True)
    posterior.add(0, 0, 1.0, 0, False)
    posterior.add_start(1)
    rewards, successors, ended = imagined(posterior, 40_000, 2)
    assert rewards.mean() == pytest.approx(2 / 3, abs=0.01)
    assert rewards.prod(axis=1).mean() == pytest.approx(2 / 3 * 3 / 4, abs=0.01)
    assert ended.mean() == pytest.approx(0.5 / 2.5, abs=0.01)
    assert (successors == 0).all(axis=1).mean() == pytest.approx(1.5 / 2.5 * 2.5 / 3.5, abs=0.01)
    assert (successors[ended == 1] == 1).all()


def test_only_what_was_seen_is_stored(tmp_path):
    agent = PosteriorPredictive(*spaces(20_000, 2))
    feed(agent, *[(s, 0, 1.0, s + 1) for s in range(10)] * 3)
    agent.save(tmp_path / "agent.npz")
    assert agent.posterior.transitions.length == 10
    assert (tmp_path / "agent.npz").stat().st_size < 6e6  # dense counts would take 6.4e9 bytes


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rewards": [1, 1]}, "each possible reward once"),
        ({"rewards": []}, "each possible reward once"),
        ({"rewards": [0, 1], "reward_prior": [1, 1, 1]}, "does not broadcast"),
        ({"rewards": [0, 1], "reward_prior": [0, 0]}, "allow some outcome"),
        ({"reward_prior": 0.5}, "mean, strength, shape, rate"),
        ({"transition_prior": 0}, "above 0"),
        ({"transition_prior": [1, -1]}, "pseudo-counts from 0"),
        ({"transition_prior": np.nan}, "finite"),
        ({"commitment": 0}, "at least 1"),
        ({"commitment": "episodes"}, "did you mean 'episode'"),
        ({"gamma": 1}, "may pay for ever"),
    ],
)
def test_a_bad_setting_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        PosteriorPredictive(*spaces(2, 2), **settings)


def test_a_reward_outside_the_set_is_refused_and_not_counted():
    agent = PosteriorPredictive(*spaces(2, 2), rewards=[0, 0.1])
    feed(agent, (0, 0, np.float32(0.1), 1))
    with pytest.raises(InputError, match=r"0\.2 is not among"):
        feed(agent, (0, 0, 0.2, 1))
    assert agent.visits.sum() == agent.posterior.transitions.totals.sum() == 1


@pytest.mark.parametrize(
    ("field", "value"), [("outcomes", 9), ("links", 0), ("heads", 0), ("heads", 7), ("counts", -1)]
)
def test_a_file_with_damaged_counts_is_refused(tmp_path, field, value):
    agent = PosteriorPredictive(*spaces(2, 2))
    feed(agent, (0, 0, 1, 1))
    getattr(agent.posterior.transitions, field)[...] = value
    agent.save(tmp_path / "agent.npz")
    with pytest.raises(InputError, match="cannot load"):
        gymzoo.load(tmp_path / "agent.npz")
