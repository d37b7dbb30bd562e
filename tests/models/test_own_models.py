import gymnasium as gym
import numpy as np
import pytest
from helpers import command, command_json
from scipy import sparse

import gymzoo
from gymzoo import FiniteMDP, InputError

RNG = np.random.default_rng(0)
P, R = RNG.dirichlet(np.ones(4), (4, 3)), RNG.normal(size=(4, 3, 4))
MEANS = (P * R).sum(axis=2)


def by_action(array):
    return [sparse.csr_matrix(array[:, a]) for a in range(3)]


@pytest.mark.parametrize(
    ("chances", "rewards", "actions_first"),
    [
        (P.tolist(), R.tolist(), False),
        (P.astype(np.float32), MEANS, False),
        (sparse.coo_array(P.reshape(12, 4)), MEANS.ravel(), False),
        (sparse.csr_matrix(P.reshape(12, 4)), sparse.csr_matrix(R.reshape(12, 4)), False),
        (P.swapaxes(0, 1), R.swapaxes(0, 1), True),
        (by_action(P), by_action(R), True),
        (by_action(P), MEANS, True),
    ],
)
def test_every_form_gives_the_same_model(chances, rewards, actions_first):
    mdp = FiniteMDP.from_arrays(chances, rewards, actions_first=actions_first)
    v = np.arange(4.0)
    assert gymzoo.planning.action_values(mdp, v, 1) == pytest.approx(MEANS + P @ v, abs=1e-6)


def test_the_callers_arrays_stay_their_own():
    chances, rewards = sparse.csr_array(P.reshape(12, 4)), MEANS.copy()
    mdp = FiniteMDP.from_arrays(chances, rewards)
    chances.data[:], rewards[:] = 0, 0
    assert np.array_equal(mdp.expected_rewards, MEANS) and mdp.probabilities.min() > 0


def test_minus_infinity_makes_an_action_unavailable():
    mdp = FiniteMDP.from_arrays([[[0, 1], [0, 0]], [[0, 1], [1, 0]]], [[1, -np.inf], [0, 2]])
    assert mdp.mask.tolist() == [[True, False], [True, True]]
    assert gymzoo.solve(mdp, 0.5).v == pytest.approx([8 / 3, 10 / 3])


@pytest.mark.parametrize(
    ("chances", "rewards", "cause"),
    [
        (P * np.where(np.arange(12) == 7, 0.9, 1).reshape(4, 3, 1), MEANS, "state 2, action 1"),
        (P.swapaxes(0, 1), MEANS, "fits actions_first=True"),
        (by_action(P), MEANS, "actions_first=True"),
        (P, MEANS.T, "R must be"),
        (P, MEANS * np.nan, "finite"),
        (np.zeros((0, 0, 0)), [], "P must be"),
        ("P", MEANS, "array of numbers"),
    ],
)
def test_a_bad_model_is_named(chances, rewards, cause):
    with pytest.raises(InputError, match=cause):
        FiniteMDP.from_arrays(chances, rewards)


def test_files_hold_the_whole_model(tmp_path, capsys):
    taxi = FiniteMDP.from_env(gym.make("Taxi-v4"))
    taxi.save(tmp_path / "taxi.npz")
    total = command_json(capsys, "solve", tmp_path / "taxi.npz", "--gamma", 1)["start_value"]
    assert total == pytest.approx(7.93)
    np.savez(tmp_path / "own.npz", p=P, R=R, terminal=[3])
    assert FiniteMDP.load(tmp_path / "own.npz").start.tolist() == [1 / 3] * 3 + [0]
    np.savez(tmp_path / "typo.npz", P=P, R=R, terminals=[3])
    status, _, err = command(capsys, "solve", tmp_path / "typo.npz")
    assert status == 2 and "did you mean 'terminal'" in err


def test_solve_prints_arrows_and_saves_a_plot(tmp_path, capsys):
    (tmp_path / "maze").write_text("S.#\n#.G\n")
    plot = tmp_path / "v.png"
    status, out, _ = command(capsys, "solve", tmp_path / "maze", "--gamma", 1, "--plot", plot)
    assert status == 0 and "Start value  -3\n" in out and "→ ↓ #\n# → G" in out
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert command(capsys, "solve", "CartPole-v1")[0] == 2


def test_a_budget_of_episodes_that_never_end_is_refused():
    env = gym.make("gymzoo/FiniteMDP-v0")
    with pytest.raises(InputError, match="never end"):
        gymzoo.train(gymzoo.make_agent("sarsa", env), env, episodes=1)


def boxed(matrices):
    array = np.empty(len(matrices), object)
    for a, matrix in enumerate(matrices):
        array[a] = matrix
    return array


def toolbox_layouts(array):
    dense, thin = [*array.swapaxes(0, 1)], by_action(array)
    lists = dense, thin, [dense[0], *thin[1:]], [*thin[:2], dense[2]]
    return [np.array(dense), *(kind(each) for each in lists for kind in (list, tuple, boxed))]


def test_every_layout_of_pymdptoolbox():
    by_state, v = MEANS[:, 0], np.arange(4.0)
    cases = [(given, MEANS) for given in (*toolbox_layouts(R), MEANS, sparse.csr_matrix(MEANS))]
    cases += [(kind(by_state), by_state[:, np.newaxis]) for kind in (np.array, list, tuple, boxed)]
    for chances in toolbox_layouts(P):
        for rewards, means in cases:
            mdp = FiniteMDP.from_arrays(chances, rewards, actions_first=True)
            assert gymzoo.planning.action_values(mdp, v, 1) == pytest.approx(means + P @ v)


ROW = np.eye(5)[[1, 2, 3, 4, 4], np.newaxis]


@pytest.mark.parametrize(
    "terminal",
    [[0, 0, 0, 0, 1], np.eye(5)[4], np.eye(5)[:, 4:], np.arange(5) == 4, [4], [4.0], 4, {4}],
)
def test_terminal_takes_flags_or_states(terminal, tmp_path):
    given = {"R": np.ones(5), "start": np.eye(5)[0], "terminal": terminal}
    models = [FiniteMDP.from_arrays(ROW, **given)]
    models.append(gymzoo.FinitePOMDP.from_arrays(ROW, np.eye(5), **given).mdp)
    if not isinstance(terminal, set):
        np.savez(tmp_path / "row.npz", P=ROW, **given)
        models.append(FiniteMDP.load(tmp_path / "row.npz"))
    for mdp in models:  # four steps, each paying 1
        assert gymzoo.solve(mdp, 1).start_value == pytest.approx(4)


@pytest.mark.parametrize(
    ("states", "terminal", "cause"),
    [
        (2, [0, 1], "could be states or a flag"),
        (2, [1, 0], "could be states or a flag"),
        (1, [0], "could be states or a flag"),
        (5, [0, 0, 0, 1], "5 flags"),
        (5, [False, True], "5 flags"),
        (5, [1.5], "must list states"),
        (5, [5], "terminal state"),
    ],
)
def test_a_doubtful_terminal_is_refused(states, terminal, cause):
    with pytest.raises(InputError, match=cause):
        FiniteMDP.from_arrays(np.eye(states)[:, np.newaxis], np.ones(states), terminal=terminal)
