"""A bandit: what each arm truly pays, against the agent's estimates and its pulls."""

import numpy as np

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.arms import PALE, Arms
from gymzoo.envs.drawing.axes import Axes
from gymzoo.envs.drawing.canvas import Box, Canvas, Point
from gymzoo.viewer import shading
from gymzoo.viewer.agent_view import AgentView
from gymzoo.viewer.scenes.base import Scene, plot_in, split
from gymzoo.viewer.shading import Legend
from gymzoo.viewer.stepper import Stepper


class BanditScene(Scene):
    def __init__(self, stepper: Stepper, agent_view: AgentView) -> None:
        super().__init__(stepper, agent_view)
        self.offer("truth", on=True)
        self.offer("estimates", agent_view.q() is not None, on=True)
        self.offer("pulls", agent_view.visits() is not None, on=True)
        self.offer("uncertainty", agent_view.uncertainty() is not None, on=True)

    def paint(self, canvas: Canvas, room: Box) -> Legend:
        dynamics, legend = self.world.inner.dynamics, Legend()
        context, box = dynamics.state, plot_in(room)
        if len(dynamics.means) > 1:
            canvas.text(f"context {context}", (box.centerx, room.top + 8), 16)
            box = Box(box.left, box.top + 14, box.width, box.height - 14)
        box, below = split(box, 120 if self.shows("pulls") else 0)
        noise = None if dynamics.bernoulli else dynamics.noise
        arms = Arms(canvas, box, dynamics.means[context], noise)
        count = len(arms.means)
        if self.shows("truth"):
            arms.paint()
            legend += [shading.patch_key("rewards", PALE), shading.line_key("true mean", ink.BLUE)]
            legend.append(shading.line_key("best arm", ink.GREEN))
        if (q := self.agent_view.q()) is not None:
            legend += self._paint_estimates(arms, q[context, :count], context)
        arms.mark(*dynamics.last_pull)
        legend.append(shading.dot_key("latest reward", ink.ORANGE, ink.INK))
        if self.shows("pulls") and (visits := self.agent_view.visits()) is not None:
            self._paint_pulls(canvas, split(below, 92)[1], visits[context, :count])
        else:
            arms.axes.label_across("arm")
        return legend

    def _paint_estimates(self, arms: Arms, q: np.ndarray, context: int) -> Legend:
        canvas, axes, legend = arms.canvas, arms.axes, Legend()
        if self.shows("uncertainty") and (doubts := self.agent_view.uncertainty()) is not None:
            for arm, (mean, doubt) in enumerate(zip(q, doubts[context])):
                low, high = axes.points([arm, arm], [mean - 2 * doubt, mean + 2 * doubt])
                canvas.line(low, high, ink.GREY, 3)
            legend.append(shading.line_key("±2 s.d.", ink.GREY))
        if self.shows("estimates"):
            for at in axes.points(np.arange(len(q)), q):
                _diamond(canvas, at, float(np.clip(arms.half, 3, 8)))
            legend.append(shading.Key("estimate", _diamond))
        return legend

    def _paint_pulls(self, canvas: Canvas, box: Box, pulls: np.ndarray) -> None:
        axes = Axes(canvas, box, (-0.5, len(pulls) - 0.5), (0, max(1, int(pulls.max()))))
        pitch = box.width / len(pulls)
        for arm, count in enumerate(pulls.tolist()):
            axes.bar(arm, min(0.6, 70 / pitch), count, ink.PURPLE)
            if pitch >= 30:
                at = axes.x(arm), axes.y(count) - 2
                canvas.text(ink.figure(count), at, 14, anchor="midbottom", room=pitch)
        axes.label_across("arm")
        canvas.text("pulls", (box.left - 54, box.centery), 14, ink.GREY, upright=True)


def _diamond(canvas: Canvas, at: Point, size: float = 8) -> None:
    corners = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
    canvas.polygon(at + corners * (size + 1.5), ink.WHITE)
    canvas.polygon(at + corners * size, ink.INK)
