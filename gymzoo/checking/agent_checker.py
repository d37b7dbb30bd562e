"""`check_agent`: holds an agent to the contract."""

import copy
import functools
import importlib.machinery
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.agents.registry import AgentName, find, load, make_agent
from gymzoo.contract.agent import Agent
from gymzoo.encoding.grid import action_encoder
from gymzoo.encoding.masks import declared_mask
from gymzoo.envs.random_mdp import random_model
from gymzoo.envs.table import TableEnv
from gymzoo.inspection.conventions import ActionMaskInfo
from gymzoo.inspection.layers import Env
from gymzoo.models.mdp import FiniteMDP
from gymzoo.running.training import train
from gymzoo.scoring.evaluation import evaluate
from gymzoo.storage import plain_data

STEPS, STEPS_IF_SLOW = 3000, 100


class ContractError(AssertionError):
    """An agent breaks the contract. The message says how, and what usually causes it."""


def check_agent(
    agent: AgentName | Agent, make_env: Callable[[], Env] | None = None, **settings: Any
) -> None:
    """Raise ContractError unless the agent keeps the contract.

    Args:
        agent: a name, a class, or an agent whose class and keyword settings to use.
        make_env: makes the environment to check on. By default a small MDP with masks, terminal
            states and a time limit.
        settings: for the agent's constructor, which must also take `seed`.
    """
    if isinstance(agent, Agent):
        given = agent._arguments[1]
        kept = given.keys() - {"observation_space", "action_space", "seed", "afterstates"}
        kept -= {"model"} if agent.needs_model else set()
        agent, settings = type(agent), {name: given[name] for name in kept} | settings
    default = _small_pomdp if find(agent).cls.needs_pomdp else _small_problem
    default = _small_continuous if find(agent).cls.needs_real_actions else default
    checker = _Checker(agent, make_env or default, settings)
    checker.masks_are_respected()
    checker.same_seed_same_run()
    checker.all_paths_agree()
    checker.evaluation_changes_nothing()
    checker.saving_and_resuming_change_nothing()
    checker.time_limit_bootstraps()


class _Checker:
    def __init__(self, name: AgentName, make_env: Callable[[], Env], settings: dict[str, Any]):
        self.name, self.cls, self.make_env = name, find(name).cls, make_env
        self.settings: dict[str, Any] = {"seed": 1} | settings
        self.steps = STEPS_IF_SLOW if self.cls.deliberates else STEPS

    def new(self) -> tuple[Agent, Env]:
        env = self.make_env()
        return make_agent(self.name, env, **self.settings), env

    def trained(self, wrap: Callable[[Env], Env] = lambda env: env, **options: Any) -> Agent:
        agent, env = self.new()
        train(agent, wrap(env), self.steps, seed=2, progress=False, **options)
        return agent

    @functools.cached_property
    def reference(self) -> Agent:
        return self.trained()

    def require(self, holds: bool, fault: str) -> None:
        if not holds:
            raise ContractError(f"{self.cls.__name__} {fault}")

    def masks_are_respected(self) -> None:
        guard = functools.partial(_MaskGuard, require=self.require)
        evaluate(self.trained(guard), guard(self.make_env()), 20, seed=3, progress=False)

    def same_seed_same_run(self) -> None:
        fault = "differs between two runs with one seed; draw only from self.rng"
        self.require(_same(self.trained(), self.reference), fault)

    def all_paths_agree(self) -> None:
        fault = "differs between the compiled loop and env.step"
        self.require(_same(self.trained(compiled=False), self.reference), fault)
        agent, env = self.new()
        play_by_hand(agent, env, self.steps, seed=2)
        self.require(_same(agent, self.reference), "differs between train and a hand-written loop")

    def evaluation_changes_nothing(self) -> None:
        agent, env = self.new()
        run = train(agent, env, self.steps // 2, seed=2, progress=False)
        scores = [evaluate(agent, self.make_env(), 20, seed=3, progress=False) for _ in range(2)]
        train(agent, env, self.steps - run.steps, resume=run, progress=False)
        self.require(_same(agent, self.reference), "is changed by evaluation; it shares state")
        repeated = np.array_equal(scores[0].returns, scores[1].returns)
        self.require(repeated, "scores differently twice with one seed; draw only from self.rng")

    def saving_and_resuming_change_nothing(self) -> None:
        agent, env = self.new()
        run = train(agent, env, self.steps // 2, seed=2, progress=False)
        while (
            run.lengths.sum() == run.steps and run.steps < self.steps // 2 + 10
        ):  # stop in mid-episode
            run = train(agent, env, 1, resume=run, progress=False)
        functions = {name: value for name, value in self.settings.items() if callable(value)}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "agent.npz"
            agent.save(path)
            if not functions:
                self._reload_in_new_process(path)
            loaded = load(path, self.cls, **functions)
        train(loaded, env, self.steps - run.steps, resume=run, progress=False)
        fault = "differs after a save, load and resume; keep all its state in attributes"
        self.require(_same(loaded, self.reference), fault)

    def _reload_in_new_process(self, path: Path) -> None:
        module, name = self.cls.__module__, self.cls.__qualname__
        top = module.partition(".")[0]
        if top != "gymzoo" and (
            "." in name or importlib.machinery.PathFinder.find_spec(top) is None
        ):
            return  # no other process can import this class
        code = "import gymzoo, sys; gymzoo.load(*sys.argv[1:]).save(sys.argv[1])"
        done = subprocess.run(
            [sys.executable, "-c", code, str(path), f"{module}:{name}"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
            text=True,
        )
        self.require(done.returncode == 0, f"does not load in a new process:\n{done.stderr}")

    def time_limit_bootstraps(self) -> None:
        bootstraps = (
            self._seems_to_bootstrap() if self.cls.bootstraps is None else self.cls.bootstraps
        )
        if bootstraps:
            # A batched learner's first update bootstraps from zeros, which looks like termination.
            told_apart = any(map(self._tells_endings_apart, (self.steps, 4 * self.steps)))
            fault = "treats a time limit as termination; only `terminated` ends bootstrapping"
            self.require(told_apart, fault)

    def _tells_endings_apart(self, steps: int) -> bool:
        confused, learned = _Confused(self.make_env()), set()
        for env in (confused, self.make_env()):
            agent, _ = self.new()
            train(agent, env, steps, seed=2, progress=False)
            learned.add(_learned(agent))
        return not confused.happened or len(learned) == 2

    def _seems_to_bootstrap(self) -> bool:
        """Whether what it learns from a transition depends on where that leads."""
        env = self.make_env()
        observation, info = env.reset(seed=4)
        env.observation_space.seed(4)
        action = self.reference.frozen_copy(4).act(observation, info)
        outcomes = set()
        for _ in range(10):
            agent = copy.deepcopy(self.reference)
            agent.reset()
            agent.observe(
                observation, action, 1.0, env.observation_space.sample(), False, False, {}
            )
            agent.update()
            outcomes.add(_learned(agent))
        return len(outcomes) > 1 and not self.cls.has_memory


class _MaskGuard(gym.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Env, require: Callable[[bool, str], None]) -> None:
        super().__init__(ActionMaskInfo(env))
        self.require, self.info = require, dict[str, Any]()

    def reset(self, **options: Any) -> Any:
        observation, self.info = self.env.reset(**options)
        return observation, self.info

    def step(self, action: Any) -> Any:
        self.require(action in self.action_space, f"chose {action!r}, outside its action space")
        if declared_mask(None, self.info) is not None:
            actions = action_encoder(self.action_space)
            allowed = actions.available(None, self.info)[actions.encode(action)]
            self.require(allowed, f"chose action {action}, which the action mask forbids")
        *outcome, self.info = self.env.step(action)
        return *outcome, self.info


class _Confused(gym.Wrapper[Any, Any, Any, Any]):
    """Reports every time limit as a termination."""

    happened = False

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self.happened |= truncated and not terminated
        return observation, reward, terminated or truncated, truncated, info


def _small_problem() -> Env:
    arrays = random_model(states=12, actions=4, terminals=1, instance=7).arrays()
    mask = np.arange(12)[:, np.newaxis] % 5 != np.arange(4)
    env = TableEnv(FiniteMDP(**arrays | {"mask": mask}), noise=0.1)
    env.afterstates = np.arange(mask.size).reshape(mask.shape)
    return gym.wrappers.TimeLimit(env, 9)


def _small_pomdp() -> Env:
    return gym.make("gymzoo/RandomPOMDP-v0", states=4, terminals=1, gamma=0.5, max_episode_steps=9)


def play_by_hand(agent: Agent, env: Env, steps: int, seed: int) -> None:
    ended, env = True, ActionMaskInfo(env)
    for step in range(steps):
        if ended:
            agent.reset()
            observation, info = env.reset(seed=None if step else seed)
        action = agent.act(observation, info)
        next_observation, reward, terminated, truncated, info = env.step(action)
        agent.observe(observation, action, reward, next_observation, terminated, truncated, info)
        agent.update()
        observation, ended = next_observation, terminated or truncated


def _same(agent: Agent, other: Agent) -> bool:
    def frozen(which: Agent) -> tuple[str, list[bytes]]:
        arrays: plain_data.Arrays = {}
        tree = plain_data.encode(dict(sorted(which.get_state().items())), "state", arrays)
        return json.dumps(tree), [array.tobytes() for array in arrays.values()]

    return frozen(agent) == frozen(other)


def _learned(agent: Agent) -> bytes:
    """Every non-zero real number that the agent holds, sorted: its estimates, not its flags."""

    def reals(value: Any) -> Iterator[float]:
        if isinstance(value, float):
            yield value
        elif isinstance(value, list | dict):
            for item in value.values() if isinstance(value, dict) else value:
                yield from reals(item)

    arrays: plain_data.Arrays = {}
    found = [np.fromiter(reals(plain_data.encode(agent.get_state(), "state", arrays)), float)]
    found += [array.ravel() for array in arrays.values() if array.dtype.kind == "f"]
    values = np.concatenate(found)
    return np.sort(values[values != 0]).tobytes()


def _small_continuous() -> Env:
    return gym.make("Pendulum-v1", max_episode_steps=20)
