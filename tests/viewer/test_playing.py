import gymnasium as gym
import numpy as np
import pygame
import pytest
from helpers import command
from viewing import SIZE

from gymzoo.viewer.playing import Game
from gymzoo.viewer.world import World


def game_of(env_id, seed=0, **arguments):
    game = Game(World(gym.make(env_id, render_mode="rgb_array", **arguments)), None)
    game.start(seed)
    return game


def test_the_command_scores_the_keys_beside_the_optimum(capsys):
    pygame.display.init()
    for key in [pygame.K_LEFT, pygame.K_x, pygame.K_RIGHT, pygame.K_RIGHT, pygame.K_RETURN]:
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
    status, out, _ = command(
        capsys, "play", "gymzoo/Maze-v0", "--env-arg", "map=S.G", "--episodes", 1
    )
    assert status == 0 and "mean return of -3" in out and "optimum is -2" in out


def test_continuous_actions_are_refused(capsys):
    status, _, err = command(capsys, "play", "Pendulum-v1")
    assert status == 2 and "Discrete actions" in err


@pytest.mark.parametrize("env_id", ["gymzoo/Tiger-v0", "gymzoo/TMaze-v0", "gymzoo/BlindMaze-v0"])
def test_the_picture_of_a_pomdp_depends_on_the_observation_alone(env_id):
    game = game_of(env_id)
    dynamics, before = game.world.inner.dynamics, game.draw(SIZE).pixels()
    dynamics.state = (dynamics.state + 1) % dynamics.pomdp.n_states
    assert np.array_equal(game.draw(SIZE).pixels(), before)
    dynamics.seen = (dynamics.seen + 1) % dynamics.pomdp.n_symbols
    assert not np.array_equal(game.draw(SIZE).pixels(), before)


def test_a_bandit_hides_its_means_and_keeps_the_players_tally():
    games = [game_of("gymzoo/Bandit-v0", means=means, noise=0) for means in ([1, 5, 2], [1, 2, 5])]
    for game in games:
        game.press("0")
        game.press("0")
        assert game.person.visits.tolist() == [[2, 0, 0]] and game.result().returns == [1, 1]
    assert np.array_equal(*(game.draw(SIZE).pixels() for game in games))


def test_many_actions_are_typed_and_unavailable_ones_refused():
    game = game_of("gymzoo/Gambler-v0")
    capital = game.stepper.observed.latest[0]
    for key in ["5", "0", "return", "9", "9", "return"]:
        game.press(key)
    assert game.stepper.log.steps == 0 and game.refused
    for key in ["1", "2", "return"]:
        game.press(key)
    assert abs(game.stepper.observed.latest[0] - capital) == 12


def test_the_optimum_is_that_of_the_start_that_was_dealt():
    game = game_of("gymzoo/Maze-v0", map="S.G...S")
    left = game.stepper.observed.latest[0] == 0
    for _ in range(4):
        game.press("right" if left else "left")
    assert game.result().returns == [game.result().optimum] == [-2 if left else -4]
