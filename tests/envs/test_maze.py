import gymnasium as gym
import numpy as np
import pytest

import gymzoo
from gymzoo import FiniteMDP, InputError

UP, RIGHT, DOWN, LEFT = range(4)


def maze(**arguments):
    return gym.make("gymzoo/Maze-v0", **arguments)


def optimum(env):
    return gymzoo.evaluate(gymzoo.make_agent("random", env, seed=0), env, 1).optimal


def test_walls_pits_goals_and_slip_by_hand():
    mdp = FiniteMDP.from_env(maze(map="#H.\n.SG", slip=0.2))
    assert mdp.outcomes(4, RIGHT) == [(0.8, 5, -1, True), (0.1, 1, -100, True), (0.1, 4, -1, False)]
    assert mdp.outcomes(3, UP)[0] == (0.8, 3, -1, False)
    mdp = FiniteMDP.from_env(maze(map="#H.\n.SG", reward="goal"))
    assert [mdp.expected_rewards[4, a] for a in (UP, RIGHT, LEFT)] == [-1, 1, 0]


def test_the_windy_gridworld_has_the_books_shortest_paths():
    rows = ["." * 10] * 3 + ["S......G.."] + ["." * 10] * 3
    wind = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
    assert optimum(maze(map=rows, wind=wind)) == -15
    assert optimum(maze(map=rows, wind=wind, diagonal=True)) == -7


def test_several_starts_are_equally_likely():
    assert optimum(maze(map="S..GS")) == (-3 - 1) / 2


@pytest.mark.parametrize("seed", range(40))
def test_a_generated_maze_is_always_solvable(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(1, 14), rng.integers(2, 14)
    extras = {"starts": 3, "goals": 2} if rows * columns > 50 else {}
    style, walls = ("scattered", "corridors")[seed % 2], rng.random()
    env = maze(
        size=(rows, columns), style=style, walls=walls, reward="goal", instance=seed, **extras
    )
    assert optimum(env) == pytest.approx(1)
    assert env.unwrapped.map.count("S") == extras.get("starts", 1)


def test_the_instance_fixes_the_maze_and_pits_leave_a_way():
    first, same, other = (maze(instance=i, pits=30, reward="goal") for i in (1, 1, 2))
    assert first.unwrapped.map == same.unwrapped.map != other.unwrapped.map
    assert first.unwrapped.map.count("H") == 30 and optimum(first) == 1


@pytest.mark.parametrize(
    "content",
    [
        b"S.#\r\n..G\r\n",
        b"\xef\xbb\xbfS.#\n..G",
        b"\n\n  s.#  \n\n  ..g\n\n",
        b"S . #\n. . G\n",
        b"SF#\nFFG\n",
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    (tmp_path / "maze.txt").write_bytes(content)
    assert maze(path=tmp_path / "maze.txt").unwrapped.map == "S.#\n..G"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"map": "S..\n.G"}, "ragged: line 2 has 2 cells"),
        ({"map": "S.\n?G"}, "line 2 of the map has '\\?'"),
        ({"map": "..G"}, "no start"),
        ({"map": "\n"}, "empty"),
        ({"map": "S#G"}, "no goal can be reached"),
        ({"map": "S G"}, "floor or padding"),
        ({"size": 10**6}, "limit"),
        ({"size": 3, "pits": 9}, "no room"),
        ({"reward": "gaol"}, "did you mean 'goal'"),
        ({"slip": 2}, "slip"),
        ({"wind": [1]}, "each of 10 columns"),
    ],
)
def test_a_bad_maze_names_the_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        maze(**arguments)
