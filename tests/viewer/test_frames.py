"""Other people's environments, as they draw."""

import sys

import gymnasium as gym
import numpy as np
import pygame
import pytest
from helpers import command, process
from PIL import Image
from viewing import SIZE, Plain, show_of, stage, where

import gymzoo
from gymzoo.display.window import Window
from gymzoo.envs.drawing import canvas as ink
from gymzoo.experiments.env_recipe import EnvRecipe
from gymzoo.viewer.frames import Frames

GREY = np.kron([[0, 255], [255, 0]], np.ones((3, 4))).astype(np.uint8)
RGB = GREY[..., np.newaxis].repeat(3, axis=2)
RGBA = np.dstack([RGB, np.full_like(GREY, 255)])


class Slides(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(10**4), gym.spaces.Discrete(2)
    metadata = {"render_modes": ["ansi", "rgb_array"]}  # noqa: RUF012

    def __init__(self, render_mode=None, slides=None):
        self.render_mode, self.slides = render_mode, slides
        if render_mode == "rgb_array":
            self.sprite = np.full((8, 8, 3), ink.PURPLE, np.uint8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, 0.0, False, False, {}

    def render(self):
        return self.sprite if self.slides is None else self.slides.pop(0)


@pytest.mark.parametrize(
    "frame",
    [
        *(RGB, RGB / 255, RGB * 1.0, RGB > 0, RGB.astype(int), RGB.tolist(), [0 * RGB, RGB]),
        *(GREY, GREY / 255, GREY[..., np.newaxis], [0 * GREY, GREY], RGBA, RGBA / 255),
        *(np.moveaxis(RGB, 2, 0), np.where(RGB, 1.0, np.nan), Image.fromarray(RGB)),
        pygame.surfarray.make_surface(RGB.swapaxes(0, 1)),
    ],
)
def test_every_format_gives_the_same_picture(frame):
    picture = Frames(Slides(slides=[frame])).latest()
    assert picture.dtype == np.uint8 and np.array_equal(picture, RGB)


def test_a_dark_frame_keeps_the_scale_of_the_earlier_ones():
    frames = Frames(Slides(slides=[RGB * 1.0, RGB / 255]))
    assert [frames.latest().max() for _ in range(2)] == [255, 1]


@pytest.mark.parametrize("entry_point", [Slides, lambda **arguments: Slides(**arguments)])
def test_the_command_makes_it_with_a_render_mode(entry_point, monkeypatch, tmp_path, capsys):
    spec = gym.envs.registration.EnvSpec("Slides-v0", entry_point)
    monkeypatch.setitem(gym.registry, spec.id, spec)
    film = tmp_path / "a.gif"
    assert command(capsys, "watch", "random", spec.id, "--steps", 1, "--record", film)[0] == 0
    with Image.open(film) as picture:
        assert len(where(np.array(picture.convert("RGB")), ink.PURPLE)) > 100_000
    assert EnvRecipe(spec.id).make().render_mode is None
    assert EnvRecipe(spec.id, {"render_mode": "ansi"}).make(rendering=True).render_mode == "ansi"


def test_one_that_takes_no_render_mode_is_made_without(monkeypatch):
    spec = gym.envs.registration.EnvSpec("Slides-v0", lambda: Slides())
    monkeypatch.setitem(gym.registry, spec.id, spec)
    assert EnvRecipe(spec.id).make(rendering=True).render_mode is None


def test_a_render_that_raises_leaves_the_panel_and_the_reason():
    show = show_of(Plain, Slides("rgb_array", slides=[]))
    assert show.scene is None and "IndexError: pop from empty" in show.stepper.world.frames.failure
    assert len(where(stage(show), ink.WHITE)) > 200_000
    told = show.draw(SIZE).pixels()
    show.stepper.world.frames.failure = "another reason"
    assert not np.array_equal(show.draw(SIZE).pixels(), told)


def test_mujoco_can_be_watched_twice_with_or_without_opengl(tmp_path, monkeypatch):
    pytest.importorskip("mujoco")
    monkeypatch.delenv("DISPLAY", raising=False)
    program = """
from gymzoo.scripts.cli import main
for name in ("Hopper-v5", "InvertedPendulum-v5"):
    assert main(["watch", "random", name, "--steps", "2", "--record", "a.gif"]) == 0
"""
    done = process(sys.executable, "-c", program, cwd=tmp_path)
    assert done.returncode == 0 and "Traceback" not in done.stderr and "GLFW" not in done.stderr


@pytest.mark.parametrize("env_id", ["CartPole-v1", "FrozenLake-v1", "Taxi-v4", "gymzoo/Maze-v0"])
def test_a_human_mode_works_afterwards(env_id, tmp_path):
    pygame.quit()
    env = gym.make(env_id, render_mode="human")
    agent = gymzoo.make_agent("random", gym.make(env_id))
    gymzoo.watch(agent, env, steps=2, record=tmp_path / "a.gif")
    env.reset()
    assert env.render_mode == "human"
    assert (
        env_id.startswith("gymzoo") or pygame.surfarray.array3d(pygame.display.get_surface()).any()
    )
    env.close()


def test_the_window_opens_again_after_another_environment_quits_pygame():
    window = Window("test")
    window.show(RGB)
    pygame.quit()
    pygame.display.init()
    assert window.size is None
    window.show(RGB)
    assert window.size == (8, 6)
    window.close()


def test_nothing_needs_what_only_pygame_ce_has(tmp_path):
    program = """
import pygame, pygame.draw
for module, name in [(pygame, "FRect"), (pygame, "Window"), (pygame.draw, "aacircle")]:
    vars(module).pop(name, None)
from gymzoo.scripts.cli import main
assert main(["watch", "random", "gymzoo/Tiger-v0", "--steps", "2", "--fps", "1000"]) == 0
"""
    done = process(sys.executable, "-c", program, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
