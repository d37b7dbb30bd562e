"""The time to draw one whole frame of the viewer, and how fast it trains in fast-forward."""

import os
import time

import gymnasium as gym
from measure import best_seconds, pin, show

import gymzoo
from gymzoo.display.window import Window
from gymzoo.viewer.screen import SIZE
from gymzoo.viewer.show import Show
from gymzoo.viewer.stepper import Stepper
from gymzoo.viewer.world import World

FRAMES = 50


def viewing(side):
    env = gym.make("gymzoo/Maze-v0", size=side)
    stepper = Stepper(gymzoo.make_agent("q-learning", env, seed=0), World(env), learning=True)
    stepper.start(0)
    stepper.advance(10_000_000)
    return Show(stepper, "q-learning", 8)


def milliseconds(view, size):
    """Each frame follows a step of learning, and is handed to a window."""
    window = Window("benchmark")

    def frames():
        for _ in range(FRAMES):
            view.advance(1)
            window.show(view.draw(size).surface)

    seconds = best_seconds({"frames": frames})["frames"]
    window.close()
    return 1000 * seconds / FRAMES


if __name__ == "__main__":
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    pin(1)
    maze, label = viewing(100), "heat map and arrows, ms a frame"
    show(f"100x100 maze, {label}", milliseconds(maze, SIZE), at_most=16)
    show("  the same at 1920x1080, an arrow in every cell", milliseconds(maze, (1920, 1080)))
    show(f"200x200 maze, {label}", milliseconds(viewing(200), SIZE))
    maze.press("f")
    steps, started = maze.stepper.log.steps, time.process_time()
    for _ in range(FRAMES):
        maze.advance(1)
        maze.draw(SIZE)
    rate = (maze.stepper.log.steps - steps) / (time.process_time() - started)
    show("fast-forward on the 100x100 maze, million steps a second", rate / 1e6)
