import json
import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np

from gymzoo.envs.table import TableEnv
from gymzoo.inspection.tables import outcome_lists
from gymzoo.models.mdp import FiniteMDP
from gymzoo.scripts.cli import main

TESTS = Path(__file__).parent
ROOT = TESTS.parent
GYMZOO = str(Path(sys.executable).with_name("gymzoo"))


def spaces(states, actions):
    return gym.spaces.Discrete(states), gym.spaces.Discrete(actions)


def feed(agent, *transitions):
    """Each transition is (s, a, reward, s_next), then optionally terminated, truncated, info."""
    for s, a, reward, s_next, *rest in transitions:
        terminated, truncated, info = [*rest, *(False, False, None)[len(rest) :]]
        agent.observe(s, a, reward, s_next, terminated, truncated, info)
        agent.update()


def table_model(table, start=0):
    shape = len(table), max(len(row) for row in table)
    return FiniteMDP(*outcome_lists(table, np.ones(shape, bool), np.eye(len(table))[start]))


def table_env(table, start=0, limit=None):
    env = TableEnv(table_model(table, start))
    return env if limit is None else gym.wrappers.TimeLimit(env, limit)


def command(capsys, *words):
    """Run a command in this process, and return (status, standard output, standard error)."""
    status = main([str(word) for word in words])
    return status, *capsys.readouterr()


def command_json(capsys, *words):
    status, out, err = command(capsys, *words, "--json")
    assert status == 0, err
    return json.loads(out)


def process(*words, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        [str(word) for word in words], cwd=cwd, env=environment, capture_output=True, text=True
    )
