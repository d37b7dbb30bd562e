import gymnasium as gym
import numpy as np
import pytest

import gymzoo


def trained(name, env, seed, steps=None, episodes=None, **settings):
    agent = gymzoo.make_agent(name, env, seed=seed, **settings)
    run = gymzoo.train(agent, env, steps, episodes, seed=seed)
    assert run.compiled
    return agent, run


@pytest.mark.parametrize(
    ("name", "commitment", "mean", "deviation"),
    [  # of 500 runs of an independent implementation
        ("posterior-sampling", 10, 3231, 359),
        ("posterior-sampling", 1, 3246, 434),
        ("posterior-predictive", 10, 3154, 715),
        ("posterior-predictive", 1, 3082, 762),
    ],
)
def test_chain_totals(name, commitment, mean, deviation):
    env, settings = gym.make("gymzoo/Chain-v0"), {"gamma": 0.95, "rewards": [0, 2, 10]}
    runs = [trained(name, env, i, 1000, commitment=commitment, **settings)[1] for i in range(200)]
    error = deviation * np.sqrt(1 / 200 + 1 / 500)
    assert np.mean([run.returns[0] for run in runs]) == pytest.approx(mean, abs=4 * error)


@pytest.mark.parametrize("terminals", [0, 2])
def test_the_plan_and_the_learned_policy_solve_the_expected_mdp(terminals):
    env = gym.make("gymzoo/RandomMDP-v0", states=8, terminals=terminals, noise=0.5)
    agent, _ = trained("posterior-predictive", env, 0, 200, commitment=1, tolerance=1e-10)
    agent.act(0)
    solution = gymzoo.solve(agent.posterior.expected_mdp(), gamma=0.99, tol=1e-9)
    assert agent.q == pytest.approx(solution.q, abs=1e-6)
    for s in range(8):
        assert agent.probabilities(s) @ solution.q[s] == pytest.approx(solution.v[s], abs=1e-6)


def test_the_expected_mdp_converges_and_uncertainty_shrinks():
    env = gym.make("gymzoo/Chain-v0")
    agent = gymzoo.make_agent("posterior-sampling", env, rewards=[0, 2, 10])
    before, (s, _) = agent.uncertainty(), env.reset(seed=0)
    for a in (np.random.default_rng(0).random(30_000) < 0.25).astype(int):
        s_next, reward, *_ = env.unwrapped.step(a)
        agent.posterior.add(s, a, reward, s_next, False)
        s = s_next
    learned, truth = agent.posterior.expected_mdp(), env.unwrapped.model()
    for s, a in np.ndindex(5, 2):
        chances = {s_next: p for p, s_next, _, _ in learned.outcomes(s, a)}
        for p, s_next, _, _ in truth.outcomes(s, a):
            assert chances[s_next] == pytest.approx(p, abs=0.05)  # 4 errors at 1000 visits
    assert (abs(learned.expected_rewards - truth.expected_rewards) < 4 * agent.uncertainty()).all()
    assert (agent.uncertainty() < before / 15).all()


@pytest.mark.parametrize(
    ("commitment", "replans"),
    [(20, [0, 20, 40]), ("episode", [0, 25, 50]), (None, [0, 20, 25, 45, 50])],
)
def test_when_a_new_model_is_drawn(commitment, replans):
    env = gym.make("gymzoo/Chain-v0", max_episode_steps=25)
    agent = gymzoo.make_agent("posterior-sampling", env, commitment=commitment, seed=0)
    plans = [agent.q.copy()]
    gymzoo.train(agent, env, 55, seed=0, every=1, callback=lambda _: plans.append(agent.q.copy()))
    assert np.flatnonzero(np.diff(plans, axis=0).any(axis=(1, 2))).tolist() == replans
    assert agent.commitment == commitment


def test_asking_for_the_policy_does_not_change_what_is_learned():
    env = gym.make("gymzoo/RiverSwim-v0")
    agent = gymzoo.make_agent("posterior-sampling", env, seed=0)
    gymzoo.train(agent, env, 500, seed=0, every=7, callback=lambda _: agent.probabilities(0))
    assert (agent.q == trained("posterior-sampling", env, 0, 500)[0].q).all()


def test_sampling_solves_deep_sea_where_q_learning_never_finds_the_treasure():
    env = gym.make("gymzoo/DeepSea-v0", size=14)
    found = trained("posterior-sampling", env, 0, episodes=1000)[1].returns > 0.5
    assert found.mean() > 0.1  # bsuite's criterion
    assert (trained("q-learning", env, 0, episodes=10_000)[1].returns > 0.5).mean() < 0.1


def test_sampling_has_little_regret_on_river_swim():
    env, rewards = gym.make("gymzoo/RiverSwim-v0"), [0, 0.005, 1]
    runs = [trained("posterior-sampling", env, i, 10_000, rewards=rewards)[1] for i in range(300)]
    assert 500 * 3.397264 - np.mean([run.returns.sum() for run in runs]) < 68.8
