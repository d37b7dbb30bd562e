import collections
import json
import random

import gymnasium as gym
import numpy as np
import pytest
from helpers import spaces
from own_agents import PlainQ

import gymzoo
from gymzoo import InputError


@pytest.fixture
def saved(tmp_path):
    env = gym.make("Taxi-v4")
    agent = gymzoo.make_agent("sarsa", env, temperature="linear(2,0.1,1000)", seed=0)
    gymzoo.train(agent, env, 500, seed=0)
    agent.alpha = 0.25
    agent.save(tmp_path / "agent.npz")
    return agent, tmp_path / "agent.npz"


def tamper(path, change):
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


def test_values_settings_and_generator_come_back(saved):
    agent, path = saved
    loaded = gymzoo.load(path)
    assert type(loaded) is gymzoo.agents.Sarsa and np.array_equal(loaded.q, agent.q)
    assert loaded.alpha == 0.25 and loaded.temperature == agent.temperature
    assert loaded.rng.random() == agent.rng.random()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, _: header.update(version=99), "upgrade gymzoo"),
        (lambda header, _: header.update({"class": "os:system"}), "not part of gymzoo"),
        (lambda _, arrays: arrays.update({"state/q": np.zeros((2, 2))}), "shape"),
        (lambda _, arrays: arrays.pop("state/q"), "lacks"),
        (lambda _, arrays: arrays.update(extra=np.array([print])), "damaged"),
        (lambda header, _: header["state"]["value"].update(steps=-1), "steps"),
        (
            lambda header, _: header["state"]["value"].update(transition=[10**9, 0, 0, 0, 0]),
            "state",
        ),
        (lambda header, _: header["settings"]["value"].update(gamma="x"), "gamma"),
    ],
)
def test_a_tampered_file_is_refused(saved, change, cause):
    tamper(saved[1], change)
    with pytest.raises(InputError, match=cause):
        gymzoo.load(saved[1])


def test_truncated_flipped_and_foreign_files_are_refused(saved):
    path = saved[1]
    whole = path.read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 255]) + whole[middle + 1 :]
    for content in (b"", b"hello", whole[:middle], whole[:-1], flipped):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"agent\.npz"):
            gymzoo.load(path)
    np.savez(path, q=np.zeros(3))
    with pytest.raises(InputError, match="not a saved gymzoo agent"):
        gymzoo.load(path)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    agent, path = saved
    before = path.read_bytes()

    def full_disk(file, **_):
        file.write(b"half")
        raise OSError("no space left")

    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(OSError):
        agent.save(path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_users_agent_keeps_any_plain_data_and_must_be_named_again(tmp_path):
    agent, path = PlainQ(*spaces(3, 2), 0.1), tmp_path / "own.npz"
    agent.q[1][0] = 4.0
    agent.notes = {
        (1, 2): {3, 4},
        "recent": collections.deque([np.float32(0.5), None], maxlen=5),
        5: collections.Counter("aab"),
        "far": float("inf"),
    }
    agent.stream = random.Random(3)
    agent.save(path)
    with pytest.raises(InputError, match="own_agents:PlainQ"):
        gymzoo.load(path)
    loaded = gymzoo.load(path, PlainQ)
    assert loaded.notes == agent.notes and loaded.notes["recent"].maxlen == 5
    assert loaded.step == 0.1 and loaded.q[1][0] == 4.0 and loaded.q[2].tolist() == [0, 0]
    assert loaded.stream.random() == agent.stream.random()
    agent.helper = object()
    with pytest.raises(InputError, match="helper"):
        agent.save(path)
