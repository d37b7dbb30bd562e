"""Seeded generators of small, fully observed problems with exact models.

    for problem in generate_problems(seed=0):
        env = problem.make_env()
        ...  # train an agent on env
        assert problem.score_agent(agent) > 0.9

A family is a function from a random generator to a `Task`. `generate_problem` then shifts the
task's rewards, and can add the step count to its observation.
"""

import dataclasses
import itertools
from collections.abc import Callable
from functools import cached_property

import gymnasium as gym
import numpy as np

import gymzoo
from gymzoo.envs.table import TableEnv
from gymzoo.inspection.tables import outcome_lists
from gymzoo.planning.horizon import start_value
from gymzoo.scoring.learned_policy import policy_table

REWARD_SHIFTS = ("negative", "positive", "mixed", "large-negative", "large-positive")
LARGE_OFFSET = 100
"""In multiples of the range of the rewards."""
MIN_DISCOUNTED_SCORE = 0.98
MAX_ATTEMPTS = 200
GRID_MOVES = ((0, 0), (0, 1), (1, 0), (0, -1), (-1, 0))


@dataclasses.dataclass(frozen=True)
class Task:
    """States are tuples of integers. Episodes start uniformly in `start_states`.

    `list_outcomes(state, action)` returns (probability, next state, reward, terminated) tuples,
    or an empty list if the action is masked.
    """

    start_states: list
    action_count: int
    list_outcomes: Callable
    time_limit: int


@dataclasses.dataclass(frozen=True)
class Problem:
    name: str
    model: gymzoo.FiniteMDP
    time_limit: int
    states: np.ndarray
    """Row s holds the integer coordinates of state s."""

    def make_env(self):
        """Return an environment whose observation is the state's index."""
        return gym.wrappers.TimeLimit(TableEnv(self.model), self.time_limit)

    def compute_return(self, policy):
        """Return the exact undiscounted return of `policy[s, a]`, or the optimum for None."""
        return start_value(self.model, policy, 1.0, self.time_limit)

    @cached_property
    def optimal_return(self):
        return self.compute_return(None)

    @cached_property
    def random_return(self):
        mask = self.model.mask
        return self.compute_return(mask / mask.sum(axis=1, keepdims=True))

    def normalise_return(self, episode_return):
        """Map the return of random play to 0, and the optimum to 1."""
        return (episode_return - self.random_return) / (self.optimal_return - self.random_return)

    def score_policy(self, policy):
        """Return the exact normalised score of `policy[s, a]`."""
        return self.normalise_return(self.compute_return(policy))

    def score_agent(self, agent):
        """Return the exact normalised score of a memoryless agent's learned policy."""
        return self.score_policy(policy_table(agent, self.model))

    def score_discounted_optimum(self, gamma=0.99):
        """Return the score of the policy that is optimal for `gamma` with no time limit."""
        actions = gymzoo.solve(self.model, gamma, tol=1e-4).policy
        return self.score_policy(np.eye(self.model.n_actions)[actions])


def build_problem(name, task):
    """Enumerate the states that are reachable with no time limit, in sorted order."""
    outcomes = {}
    pending_states = list(task.start_states)
    while pending_states:
        state = pending_states.pop()
        if state not in outcomes:
            outcomes[state] = [task.list_outcomes(state, a) for a in range(task.action_count)]
            pending_states += [outcome[1] for row in outcomes[state] for outcome in row]
    states = sorted(outcomes)
    indices = {state: index for index, state in enumerate(states)}
    table = [
        [[(p, indices[successor], *rest) for p, successor, *rest in row] for row in outcomes[state]]
        for state in states
    ]
    start = np.zeros(len(states))
    start[[indices[state] for state in task.start_states]] = 1 / len(task.start_states)
    mask = np.ones((len(states), task.action_count), bool)
    model = gymzoo.FiniteMDP(*outcome_lists(table, mask, start))
    return Problem(name, model, task.time_limit, np.array(states))


def add_reward_offset(task, offset):
    def list_outcomes(state, action):
        outcomes = task.list_outcomes(state, action)
        return [(p, successor, r + offset, terminated) for p, successor, r, terminated in outcomes]

    return dataclasses.replace(task, list_outcomes=list_outcomes)


def add_step_count(task):
    """Append the step count to the state. The time limit still truncates, and never terminates."""

    def list_outcomes(state, action):
        step_count = state[-1]
        outcomes = task.list_outcomes(state[:-1], action)
        if step_count == task.time_limit:  # never acted from, but the model needs outcomes
            return [(1.0, state, 0.0, False)] if outcomes else []
        return [(p, (*successor, step_count + 1), *rest) for p, successor, *rest in outcomes]

    start_states = [(*state, 0) for state in task.start_states]
    return dataclasses.replace(task, start_states=start_states, list_outcomes=list_outcomes)


def list_moves(move, moves, slip):
    """Return (probability, move) pairs. With probability `slip`, a random move replaces `move`."""
    return [(1 - slip, move), *((slip / len(moves), other) for other in moves if slip)]


def clip_position(position, size):
    return min(max(position, 0), size - 1)


def make_tracking_task(size=21, target_radius=3, time_limit=6, slip=0.0):
    """Move along a line from its centre to an observed target. A step pays -1 - distance."""
    centre = size // 2

    def list_outcomes(state, action):
        position, target = state
        moves = list_moves(action - 1, (-1, 0, 1), slip)
        positions = [(p, clip_position(position + move, size)) for p, move in moves]
        return [(p, (x, target), -1.0 - abs(x - target), False) for p, x in positions]

    targets = range(centre - target_radius, centre + target_radius + 1)
    return Task([(centre, target) for target in targets], 3, list_outcomes, time_limit)


def generate_tracking(rng):
    """The outermost states are reached only at the time limit."""
    time_limit = int(rng.integers(4, 9))
    target_radius = int(rng.integers(1, time_limit // 2 + 1))
    return make_tracking_task(2 * time_limit + 5, target_radius, time_limit, rng.choice([0, 0.2]))


def generate_grid(rng):
    """Stay near a target cell of an open grid, starting from a corner."""
    size = 8
    target = rng.integers(1, 3, size=2)
    slip = rng.choice([0, 0.15])

    def list_outcomes(state, action):
        outcomes = []
        for p, move in list_moves(GRID_MOVES[action], GRID_MOVES, slip):
            cell = tuple(clip_position(x + dx, size) for x, dx in zip(state, move))
            outcomes.append((p, cell, -float(np.hypot(*(cell - target))), False))
        return outcomes

    return Task([(0, 0)], len(GRID_MOVES), list_outcomes, int(rng.integers(5, 8)))


def generate_ramp(rng):
    """The reward rises along a line, so the optimal episode ends in a state never acted from."""
    time_limit = int(rng.integers(4, 8))
    size = 2 * time_limit + 3
    rewards = rng.uniform(0.5, 1.5, size).cumsum()
    moves = rng.permutation([-1, 0, 1]).tolist()

    def list_outcomes(state, action):
        position = clip_position(state[0] + moves[action], size)
        return [(1.0, (position,), rewards[position], False)]

    return Task([(size // 2,)], len(moves), list_outcomes, time_limit)


def generate_inventory(rng):
    """Order stock for a random demand. Orders above the capacity are masked."""
    capacity = int(rng.integers(8, 16))
    demand_probabilities = rng.dirichlet([3, 3, 3])
    holding_cost = rng.uniform(0.2, 0.5)

    def list_outcomes(state, order):
        stock = state[0] + order
        if stock > capacity:
            return []
        outcomes = []
        for demand, p in enumerate(demand_probabilities):
            sales = min(stock, demand)
            reward = 3 * sales - order - holding_cost * stock
            outcomes.append((p, (stock - sales,), reward, False))
        return outcomes

    return Task([(0,)], 4, list_outcomes, int(rng.integers(5, 10)))


def generate_ring(rng):
    """A random MDP with random masks, whose transitions join nearby states of a ring."""
    size = 30
    action_count = 3
    successor_count = int(rng.integers(1, 3))
    moves = rng.integers(-2, 3, (size, action_count, successor_count))
    probabilities = rng.dirichlet([2] * successor_count, (size, action_count))
    rewards = rng.normal(size=(size, action_count))
    mask = rng.random((size, action_count)) < 0.8
    mask[np.arange(size), rng.integers(action_count, size=size)] = True

    def list_outcomes(state, a):
        (s,) = state
        if not mask[s, a]:
            return []
        outcomes = zip(probabilities[s, a], moves[s, a].tolist())
        return [(p, ((s + move) % size,), rewards[s, a], False) for p, move in outcomes]

    return Task([(0,)], action_count, list_outcomes, int(rng.integers(5, 13)))


def generate_ledge(rng):
    """Track a target on a line whose position 0 terminates the episode with a penalty."""
    time_limit = int(rng.integers(5, 9))
    size = time_limit + 6
    target = int(rng.integers(3, 6))
    penalty = rng.choice([5.0, 500.0])
    slip = rng.choice([0, 0.1])

    def list_outcomes(state, action):
        moves = list_moves(action - 1, (-1, 0, 1), slip)
        positions = [(p, clip_position(state[0] + move, size)) for p, move in moves]
        return [(p, (x,), -abs(x - target) if x else -penalty, x == 0) for p, x in positions]

    return Task([(2,)], 3, list_outcomes, time_limit)


def generate_goal(rng):
    """Reach a terminal cell of a grid with random step costs, a few steps inside the time limit."""
    size = 7
    goal = tuple(rng.integers(1, 4, size=2).tolist())
    costs = rng.uniform(0.5, 1.5, (size, size))
    slip = rng.choice([0, 0.1])
    moves = GRID_MOVES[1:]

    def list_outcomes(state, action):
        outcomes = []
        for p, move in list_moves(moves[action], moves, slip):
            cell = tuple(clip_position(x + dx, size) for x, dx in zip(state, move))
            outcomes.append((p, cell, 5.0 if cell == goal else -costs[cell], cell == goal))
        return outcomes

    return Task([(0, 0)], len(moves), list_outcomes, sum(goal) + int(rng.integers(2, 5)))


def generate_tree(rng):
    """Descend a binary tree with random rewards. No state repeats within the time limit."""
    depth = int(rng.integers(3, 6))
    rewards = rng.normal(size=(2**depth, 2))

    def list_outcomes(state, action):
        (node,) = state
        if node >= len(rewards):
            return [(1.0, state, 0.0, False)]
        return [(1.0, (2 * node + action,), rewards[node, action], False)]

    return Task([(1,)], 2, list_outcomes, depth)


def generate_regimes(rng):
    """Tracking in one of three observed regimes, each with its own reward offset."""
    tracking = make_tracking_task(13, 1, int(rng.integers(4, 6)), rng.choice([0, 0.1]))
    offsets = rng.uniform(0, 10, 3)
    is_drawn_at_start = rng.random() < 0.5

    def list_outcomes(state, action):
        *position_and_target, regime = state
        regimes = [regime] if regime >= 0 else range(len(offsets))
        return [
            (p / len(regimes), (*successor, i), reward + offsets[i], False)
            for p, successor, reward, _ in tracking.list_outcomes(position_and_target, action)
            for i in regimes
        ]

    first_regimes = range(len(offsets)) if is_drawn_at_start else [-1]
    start_states = [(*state, i) for state in tracking.start_states for i in first_regimes]
    return Task(start_states, 3, list_outcomes, tracking.time_limit)


def generate_fork(rng):
    """Choose between a cycle and a one-way path that is longer than the time limit."""
    time_limit = int(rng.integers(4, 9))
    length = time_limit + 2
    path_rewards = rng.normal(size=(length + 1, 2))
    cycle_rewards = rng.normal(size=2) + rng.choice([-0.5, 0.5])

    def list_outcomes(state, action):
        (position,) = state
        if position < 0 or (position, action) == (0, 0):
            return [(1.0, (-1,), cycle_rewards[action], False)]
        return [(1.0, (position % length + 1,), path_rewards[position, action], False)]

    return Task([(0,)], 2, list_outcomes, time_limit)


def generate_quit(rng):
    """Walk a one-way path with random costs, or terminate at a cost near that of the whole path."""
    time_limit = int(rng.integers(4, 9))
    costs = rng.uniform(0.5, 1.5, (time_limit, 2))
    quit_cost = time_limit * rng.choice([0.5, 1.5, 3.0])

    def list_outcomes(state, action):
        (position,) = state
        if position == time_limit:
            return [(1.0, state, 0.0, True)]
        if action == 2:
            return [(1.0, state, -quit_cost, True)]
        return [(1.0, (position + 1,), -costs[position, action], False)]

    return Task([(0,)], 3, list_outcomes, time_limit)


FAMILIES = {
    "tracking": generate_tracking,
    "grid": generate_grid,
    "ramp": generate_ramp,
    "inventory": generate_inventory,
    "ring": generate_ring,
    "ledge": generate_ledge,
    "goal": generate_goal,
    "tree": generate_tree,
    "regimes": generate_regimes,
    "fork": generate_fork,
    "quit": generate_quit,
}


def compute_reward_offset(task, reward_shift):
    """Return the offset that gives the non-terminal rewards the signs named by `reward_shift`."""
    model = build_problem("", task).model
    rewards = model.rewards[model.continuations < model.n_states]
    low = rewards.min()
    high = rewards.max()
    reward_range = high - low
    offsets = {
        "negative": -high - 0.1 * reward_range,
        "positive": -low + 0.1 * reward_range,
        "mixed": -(low + high) / 2,
        "large-negative": -high - LARGE_OFFSET * reward_range,
        "large-positive": -low + LARGE_OFFSET * reward_range,
    }
    return offsets[reward_shift]


def generate_problem(family, seed, reward_shift="mixed", observes_step_count=False):
    """Draw a problem from `FAMILIES[family]`.

    If the best action depends on a step count that is not observed, the problem is only partially
    observed. So a draw is rejected unless the discounted optimum, which ignores the time limit,
    scores `MIN_DISCOUNTED_SCORE`. Returns None if `MAX_ATTEMPTS` draws are rejected.
    """
    rng = np.random.default_rng([seed, REWARD_SHIFTS.index(reward_shift), *family.encode()])
    name = f"{family}-{seed}-{reward_shift}" + ("-timed" if observes_step_count else "")
    for _ in range(MAX_ATTEMPTS):
        task = FAMILIES[family](rng)
        task = add_reward_offset(task, compute_reward_offset(task, reward_shift))
        problem = build_problem(name, add_step_count(task) if observes_step_count else task)
        if problem.score_discounted_optimum() >= MIN_DISCOUNTED_SCORE:
            return problem
    return None


def generate_problems(seed, families=tuple(FAMILIES)):
    """Yield a problem for each family and reward shift, without and with the step count."""
    for family, reward_shift, timed in itertools.product(families, REWARD_SHIFTS, (False, True)):
        if (problem := generate_problem(family, seed, reward_shift, timed)) is not None:
            yield problem
