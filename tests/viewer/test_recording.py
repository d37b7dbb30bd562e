import base64
import contextlib
import sys
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image, ImageSequence

import gymzoo
from gymzoo.errors import InputError
from gymzoo.viewer.recording import recorder


def test_a_gif_plays_back_the_very_frames_and_their_times(tmp_path):
    rng = np.random.default_rng(0)
    colours = rng.integers(0, 256, (200, 3), np.uint8)
    frames = np.repeat(colours[rng.integers(0, 200, (1, 30, 40))], 4, axis=0)
    frames[1:, 5:9, 7:20], frames[3, 20:, 30:] = (1, 2, 3), (0, 0, 0)
    with recorder(tmp_path / "a.gif", (40, 30), 10) as write:
        for beats, frame in enumerate(frames, 1):
            write(frame, beats)
    with Image.open(tmp_path / "a.gif") as film:
        played = [
            (np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(film)
        ]
    assert np.array_equal([frame for frame, _ in played], frames)
    assert [duration for _, duration in played] == [100, 200, 300, 400]


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_memory_stays_flat(tmp_path, name):
    if name == "a.mp4":
        ffmpeg = pytest.importorskip("imageio_ffmpeg")
    rng = np.random.default_rng(0)
    with recorder(tmp_path / name, (100, 100), 10) as write:
        tracemalloc.start()
        for _ in range(200):
            write(rng.integers(0, 4, (100, 100, 3), np.uint8) * 60, 1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 30 * 100 * 100 * 3
    assert [path.name for path in tmp_path.iterdir()] == [name]
    if name == "a.mp4":
        assert sum(1 for _ in ffmpeg.read_frames(str(tmp_path / name))) == 1 + 200


def test_a_long_run_makes_a_short_film_that_shows_in_a_notebook(tmp_path):
    env = gym.make("gymzoo/Maze-v0")
    agent, twin = (gymzoo.make_agent("q-learning", env, seed=0) for _ in range(2))
    path = tmp_path / "new" / "a.gif"
    viewing = gymzoo.watch(agent, env, steps=5000, learn=True, seed=0, record=path, size=(300, 200))
    assert np.array_equal(viewing.returns, gymzoo.train(twin, env, 5000, seed=0).returns)
    with Image.open(path) as film:
        assert 120 < film.n_frames < 300 and film.size == (300, 200)
    assert base64.b64encode(path.read_bytes()).decode() in viewing._repr_html_()


def test_a_failed_recording_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    (path := tmp_path / "a.mp4").write_text("old")
    env = gym.make("gymzoo/Maze-v0")
    with pytest.raises(InputError, match="pip install imageio-ffmpeg"):
        gymzoo.watch(gymzoo.make_agent("q-learning", env), env, record=path)
    assert [*tmp_path.iterdir()] == [path] and path.read_text() == "old"


@pytest.mark.parametrize("frames", [1, 200])
def test_a_film_that_does_not_fit_is_an_error_and_the_old_one_stays(tmp_path, frames):
    pytest.importorskip("imageio_ffmpeg")
    resource = pytest.importorskip("resource")
    (path := tmp_path / "a.mp4").write_text("old")
    rng, limits = np.random.default_rng(0), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match="ffmpeg could not write"), contextlib.ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))  # which ffmpeg inherits
        try:
            write = stack.enter_context(recorder(path, (200, 200), 10))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        for _ in range(frames):
            write(rng.integers(0, 256, (200, 200, 3), np.uint8), 1)
    assert [*tmp_path.iterdir()] == [path] and path.read_text() == "old"
