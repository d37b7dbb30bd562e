"""The loops that people write by hand on `gym.make`, with the benchmarks' usual settings."""

import numpy as np

GAMMA, ALPHA, EPSILON, LAMBDA = 0.99, 0.1, 0.1, 0.9


def bare_steps(env, steps):
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist():
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()


def epsilon_greedy(rng, values):
    return int(rng.integers(len(values)) if rng.random() < EPSILON else values.argmax())


def q_learning(env, steps):
    rng, q = np.random.default_rng(1), np.zeros((env.observation_space.n, env.action_space.n))
    s, _ = env.reset(seed=0)
    for _ in range(steps):
        a = epsilon_greedy(rng, q[s])
        s_next, reward, terminated, truncated, _ = env.step(a)
        q[s, a] += ALPHA * (reward + (0 if terminated else GAMMA * q[s_next].max()) - q[s, a])
        s = env.reset()[0] if terminated or truncated else s_next


def sarsa_lambda(env, steps):
    rng, q = np.random.default_rng(1), np.zeros((env.observation_space.n, env.action_space.n))
    traces, (s, _) = np.zeros_like(q), env.reset(seed=0)
    a = epsilon_greedy(rng, q[s])
    for _ in range(steps):
        s_next, reward, terminated, truncated, _ = env.step(a)
        a_next = epsilon_greedy(rng, q[s_next])
        traces[s, a] = 1
        q += ALPHA * (reward + (0 if terminated else GAMMA * q[s_next, a_next]) - q[s, a]) * traces
        traces *= GAMMA * LAMBDA
        s, a = s_next, a_next
        if terminated or truncated:
            traces[:], (s, _) = 0, env.reset()
            a = epsilon_greedy(rng, q[s])


def dyna_q(env, steps):
    rng, q = np.random.default_rng(1), np.zeros((env.observation_space.n, env.action_space.n))
    model, tried, (s, _) = {}, [], env.reset(seed=0)
    for _ in range(steps):
        a = epsilon_greedy(rng, q[s])
        s_next, reward, terminated, truncated, _ = env.step(a)
        if (s, a) not in model:
            tried.append((s, a))
        model[s, a] = reward, s_next, terminated
        for pair in [(s, a), *(tried[i] for i in rng.integers(len(tried), size=10))]:
            r, successor, ends = model[pair]
            q[pair] += ALPHA * (r + (0 if ends else GAMMA * q[successor].max()) - q[pair])
        s = env.reset()[0] if terminated or truncated else s_next


def testbed(pulls, runs=2000):
    """Epsilon-greedy on ten arms, vectorised over runs."""
    rng, rows = np.random.default_rng(0), np.arange(runs)
    means, q, n = rng.normal(size=(runs, 10)), np.zeros((runs, 10)), np.zeros((runs, 10))
    for _ in range(pulls // runs):
        a = np.where(rng.random(runs) < EPSILON, rng.integers(10, size=runs), q.argmax(axis=1))
        rewards = means[rows, a] + rng.standard_normal(runs)
        n[rows, a] += 1
        q[rows, a] += (rewards - q[rows, a]) / n[rows, a]
