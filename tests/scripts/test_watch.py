import gymnasium as gym
import pygame
import pytest
from helpers import GYMZOO, command, process
from PIL import Image

import gymzoo

MAZE = "gymzoo/Maze-v0"


@pytest.mark.parametrize(
    "event",
    [pygame.event.Event(pygame.QUIT), pygame.event.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE)],
)
def test_it_closes_within_a_frame_and_can_watch_again(event):
    env = gym.make(MAZE, map="SG")
    agent = gymzoo.make_agent("q-learning", env)
    agent.q[0, 1] = 1
    pygame.display.init()
    pygame.event.post(event)
    assert gymzoo.watch(agent, env, fps=1e-3).steps == 0  # one frame would last 1000 seconds
    assert gymzoo.watch(agent, env, episodes=2, fps=1000).returns.tolist() == [-1, -1]
    assert env.render_mode is None and env.reset()[0] == 0


def test_with_no_display_it_says_to_record_which_works(tmp_path, monkeypatch):
    for name in ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    words = GYMZOO, "watch", "q-learning", "Taxi-v4", "--steps", "3"
    done = process(*words)
    assert done.returncode == 2 and "no display" in done.stderr and "--record" in done.stderr
    assert process(*words, "--record", "a.gif", cwd=tmp_path).returncode == 0
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames == 4


def test_a_live_agent_learns_what_train_would_and_a_saved_one_plays(tmp_path, capsys):
    pair = "q-learning", MAZE, "--env-arg", "size=3", "--alpha", 0.5, "--episodes", 200
    command(capsys, "train", *pair, "--out", tmp_path)
    rows = (tmp_path / "episodes.csv").read_text().split()[1:]
    mean = sum(float(row.split(",")[2]) for row in rows) / 200
    assert (
        f"200, with a mean return of {mean:.4g}" in command(capsys, "watch", *pair, "--fps", 1e4)[1]
    )
    saved = command(capsys, "watch", tmp_path, "--episodes", 2, "--record", tmp_path / "a.gif")
    assert "2, with a mean return of -4\nRecorded in" in saved[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["q-learning"], "name an environment"),
        (["q-lerning", MAZE], "q-learning"),
        (["q-learning", MAZE, "--record", "a.avi"], ".gif or .mp4"),
        (["q-learning", MAZE, "--overlays", "traces"], "this pair has: values, arrows"),
        (["q-learning", MAZE, "--overlays", "values,error"], "pick one"),
        (["q-learning", MAZE, "--size", "9000x9000"], "4096"),
        (["q-learning", MAZE, "--size", "big"], "1280x720"),
        (["q-learning", MAZE, "--fps", "0"], "fps"),
        (["q-learning", MAZE, "--stride", "5"], "for a recording"),
        (["q-learning", "gymzoo/FiniteMDP-v0", "--episodes", 1, "--record", "a.gif"], "never end"),
        (["somewhere", "--env-arg", "size=3"], "its own environment"),
    ],
)
def test_mistakes_are_named(capsys, words, cause):
    status, _, err = command(capsys, "watch", *words)
    assert status == 2 and cause in err.replace(",096", "096")
