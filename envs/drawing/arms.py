"""A bandit: each arm's reward distribution, and the latest pull."""

import numpy as np

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.axes import Axes
from gymzoo.envs.drawing.canvas import Box, Canvas

MOST_ARMS_SHOWN = 200
PALE = ink.blend(ink.SKY, ink.WHITE, 0.6)


class Arms:
    """`noise` is None for Bernoulli arms."""

    def __init__(self, canvas: Canvas, box: Box, means: np.ndarray, noise: float | None) -> None:
        self.canvas, self.means, self.noise = canvas, means[:MOST_ARMS_SHOWN], noise
        reach = 3 * (noise or 0.1)
        up = (-0.05, 1.05) if noise is None else (means.min() - reach, means.max() + reach)
        self.axes = Axes(canvas, box, (-0.5, len(self.means) - 0.5), up)
        self.half = min(0.4 * box.width / len(self.means), 44)
        self.axes.label_up("reward")

    def paint(self) -> None:
        z = np.linspace(-3, 3, 41)
        for arm, mean in enumerate(self.means):
            x, y = self.axes.x(arm), self.axes.y(mean)
            levels = np.array([0, mean]) if self.noise is None else mean + self.noise * z
            halves = self.half * (np.ones(2) if self.noise is None else np.exp(-z * z / 2))
            sides = [np.column_stack([x + way * halves, self.axes.y(levels)]) for way in (1, -1)]
            self.canvas.polygon(np.vstack([sides[0], sides[1][::-1]]), PALE)
            colour = ink.GREEN if mean == self.means.max() else ink.BLUE
            self.canvas.line((x - self.half, y), (x + self.half, y), colour, 3)

    def mark(self, arm: int, reward: float) -> None:
        if 0 <= arm < len(self.means):
            self.canvas.disc((self.axes.x(arm), self.axes.y(reward)), 7, ink.ORANGE, ink.INK)


def draw_arms(means: np.ndarray, noise: float | None, last_pull: tuple[int, float]) -> np.ndarray:
    canvas, (pulled, reward) = Canvas(720, 424), last_pull
    arms = Arms(canvas, Box(72, 44, 624, 330), means, noise)
    arms.axes.label_across("arm")
    arms.paint()
    arms.mark(pulled, reward)
    title = f"Arm {pulled} paid {ink.figure(reward)}" if pulled >= 0 else "Each arm's rewards"
    canvas.text(title, (arms.axes.box.centerx, 20), 16)
    return canvas.pixels()
