"""Distinct texts get distinct inputs, or are rejected."""

import zlib

import numpy as np
import pytest
from gymnasium.spaces import Discrete, Text
from helpers import feed

import gymzoo
from gymzoo import agents

pytestmark = pytest.mark.usefixtures("by_hand")

TEXTS = [f"door{number}" for number in range(65)]
SAME_CHECKSUM = ["plumless", "buckeroo"]


@pytest.mark.parametrize("cls", [agents.LinearSarsaLambda, agents.DQN, agents.PQN, agents.PPO])
def test_the_text_that_exceeds_the_limit_is_rejected(cls, tmp_path):
    agent = cls(Text(9), Discrete(2), **({} if cls is agents.LinearSarsaLambda else {"hidden": 2}))
    agent.probabilities("query")  # which must not use up a category
    assert len({agent.observations.encode(text)[0] for text in TEXTS[:64]}) == 64
    agent.save(tmp_path / "agent.npz")
    for each in (agent, gymzoo.load(tmp_path / "agent.npz")):
        each.act(TEXTS[0])
        with pytest.raises(gymzoo.InputError, match=r"'door64' exceeds.*64.*TransformObservation"):
            each.act(TEXTS[64])


def test_a_table_separates_texts_with_the_same_checksum(tmp_path):
    assert len({zlib.crc32(text.encode()) for text in SAME_CHECKSUM}) == 1
    texts = [*SAME_CHECKSUM, *TEXTS]
    agent = agents.QLearning(Text(9), Discrete(1), alpha=1)
    feed(agent, *[(text, 0, reward, text, True) for reward, text in enumerate(texts)])
    agent.save(tmp_path / "agent.npz")
    assert gymzoo.load(tmp_path / "agent.npz").values(texts).ravel().tolist() == [*range(67)]
    with pytest.raises(gymzoo.InputError, match="same CRC-32"):
        gymzoo.export(agent, tmp_path / "policy.onnx")


def test_workers_adopt_the_categories_of_the_learner():
    learner, *workers = (agents.PPO(Text(9), Discrete(2), hidden=2) for _ in range(3))
    for worker, text in zip(workers, SAME_CHECKSUM):
        feed(worker, (text, 0, 0, text, True))
        learner.add_rollout(worker.take_rollout(), 0)
    for worker in workers:
        worker.set_policy(learner.get_policy())
    categories = [
        [agent.observations.encode(text)[0] for text in SAME_CHECKSUM[::-1]]
        for agent in (learner, *workers)
    ]
    assert np.ptp(categories, axis=0).max() == 0 < np.ptp(categories[0])
