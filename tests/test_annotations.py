"""User code whose annotations name something that is imported only under `TYPE_CHECKING`."""

import importlib.util
import sys

import gymnasium as gym
import pytest
from helpers import command_json, feed, spaces

import gymzoo
from gymzoo.simulation.mirrors import mirror_of

pytestmark = pytest.mark.compatibility

SOURCE = """
from typing import TYPE_CHECKING
import gymnasium as gym
import gymzoo
from gymzoo.agents import QLearning
from gymzoo.jit.functions import compiled, interpreted

if TYPE_CHECKING:
    from decimal import Decimal

@gymzoo.compiled_env
class ConstantEnv(gym.Env):
    label: Decimal
    observation_space = action_space = gym.spaces.Discrete(2)

    def __init__(self, doubled: bool = False, label: Decimal | None = None):
        self.reward = 2.0 if doubled else 1.0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action: Decimal):
        return 1, self.reward, True, False, {}

class FirstAction(gymzoo.Agent):
    def __init__(self, observation_space: Decimal, action_space: Decimal, size: Decimal = 1):
        super().__init__(observation_space, action_space)

    def act(self, observation: Decimal, info=None, explore=True) -> Decimal:
        return 0

    def update(self):
        pass

class RewardSum(QLearning, compiled=True):
    label: Decimal
    total: float

    def learn(self) -> Decimal:
        self.add_reward(self.transition[2])

    @compiled
    def add_reward(self, reward: Decimal) -> None:
        self.total += self.double_reward(reward)

    @interpreted
    def double_reward(self, reward: Decimal) -> float:
        return 2 * reward

def select_action(observation: Decimal) -> Decimal:
    return 0

def compute_features(observation: Decimal) -> Decimal:
    return [1.0]
"""


@pytest.fixture
def user_module(tmp_path, monkeypatch):
    """From Python 3.14, annotations are evaluated lazily without the future import."""
    header = "" if sys.version_info >= (3, 14) else "from __future__ import annotations"
    path = tmp_path / "annotated_code.py"
    path.write_text(header + SOURCE)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, path.stem, module)
    spec.loader.exec_module(module)
    return module


def test_a_plain_agent_trains_from_the_command_line(user_module, capsys, monkeypatch, tmp_path):
    spec = gym.envs.registration.EnvSpec("Annotated-v0", user_module.ConstantEnv)
    monkeypatch.setitem(gym.registry, spec.id, spec)
    arguments = ["annotated_code:FirstAction", spec.id, "--env-arg", "doubled=yes", "--steps", 5]
    command_json(capsys, "train", *arguments, "--out", tmp_path / "run")
    assert (tmp_path / "run" / "episodes.csv").read_text().splitlines()[-1] == "5,5,2.0,1"


def test_functions_are_accepted_as_policies_and_features(user_module, by_hand):
    env = user_module.ConstantEnv()
    assert gymzoo.evaluate(user_module.select_action, env, 2).mean == 1
    agent = gymzoo.make_agent("lstd", env, features=user_module.compute_features)
    assert gymzoo.train(agent, env, 3).steps == 3


def test_an_environment_is_compiled(user_module):
    assert mirror_of(user_module.ConstantEnv()) is not None


@pytest.mark.slow
def test_the_methods_of_a_compiled_agent_are_compiled(user_module):
    agent = user_module.RewardSum(*spaces(2, 2))
    feed(agent, (0, 0, 1.5, 1))
    assert agent.total == 3
