"""Drives the window on an X server of the test's own, with real key presses."""

import ctypes
import ctypes.util
import os
import queue
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from PIL import ImageGrab

from gymzoo.envs.drawing.canvas import BLUE

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool") and ctypes.util.find_library("X11")),
    reason="needs Xvfb and xdotool",
)
PROGRAM = """
import gymnasium as gym, numpy as np, gymzoo

class Loud(gymzoo.Agent):
    q = np.arange(16.0).reshape(4, 4)
    def act(self, observation, info=None, explore=True):
        print("act", observation, explore, flush=True)
        return 1

env = gym.make("gymzoo/Maze-v0", map="S..G")
env.unwrapped.close = lambda: print("the environment was closed", flush=True)
agent = Loud(env.observation_space, env.action_space)
for name in ("first", "second"):
    print("watched", gymzoo.watch(agent, env, fps=1e-3, name=name).steps, flush=True)
"""


@pytest.fixture
def display():
    reading, writing = os.pipe()
    words = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(
        [*words, "-noreset"], pass_fds=[writing], stderr=subprocess.DEVNULL
    ) as server:
        os.close(writing)
        with os.fdopen(reading) as pipe:
            number = pipe.readline().strip()
        try:
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()


def click_close(display, window):
    """Send what a window manager does for the close button."""
    x11, long, pointer = (
        ctypes.CDLL(ctypes.util.find_library("X11")),
        ctypes.c_long,
        ctypes.c_void_p,
    )
    x11.XOpenDisplay.restype = pointer
    server = pointer(x11.XOpenDisplay(display.encode()))
    protocols, delete = (
        x11.XInternAtom(server, n, 0) for n in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW")
    )
    # An XClientMessageEvent: type, serial, send_event, display, window, message_type, format, data.
    event = (long * 24)(33, 0, 0, 0, window, protocols, 32, delete)
    x11.XSendEvent(server, long(window), 0, long(0), event)
    x11.XCloseDisplay(server)


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def test_keys_resizing_the_close_button_and_a_second_window(display):
    variables = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
    lines = queue.Queue()

    def xdotool(*words):
        done = subprocess.run(["xdotool", *map(str, words)], env=variables, capture_output=True)
        return done.stdout.strip()

    def blue():
        return np.argwhere((np.array(ImageGrab.grab(xdisplay=display)) == BLUE).all(axis=2))

    def find(title):
        assert child.poll() is None
        windows = xdotool("search", "--onlyvisible", "--class", "").split()
        return [int(w) for w in windows if title.encode() in xdotool("getwindowname", int(w))]

    def focus(title):
        (window,) = eventually(lambda: find(title), 120)
        eventually(lambda: len(blue()))
        xdotool("windowfocus", "--sync", window)
        return window

    def press(keys, *expected):
        xdotool("key", *keys.split())
        assert [lines.get(timeout=20).strip() for _ in expected] == [*expected]

    words = [sys.executable, "-c", PROGRAM]
    with subprocess.Popen(words, env=variables, stdout=subprocess.PIPE, text=True) as child:
        threading.Thread(target=lambda: [*map(lines.put, child.stdout)], daemon=True).start()
        try:
            window = focus("first on Maze")
            shaded = len(blue())
            press("1")
            eventually(lambda: len(blue()) < shaded / 2)
            press("Right", "act 0 False")
            press("e Right", "act 1 True")
            press("n", "act 2 True")
            press("Right", "act 0 True")
            assert blue()[:, 1].max() > 1000
            xdotool("windowsize", window, 600, 400)
            eventually(lambda: len(blue()) and blue()[:, 1].max() < 750)

            press("space")  # running again, and a frame lasts 1000 seconds
            started = time.monotonic()
            click_close(display, window)
            assert lines.get(timeout=20) == "watched 4\n" and time.monotonic() - started < 2

            focus("second on Maze")
            press("Right Escape")
            assert child.wait(20) == 0
            assert "closed" not in "".join(lines.queue)
        finally:
            child.kill()
