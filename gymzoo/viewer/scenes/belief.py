"""A POMDP: the hidden state, what the agent sees, and the most that anyone could conclude."""

import numpy as np

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.axes import Axes
from gymzoo.envs.drawing.canvas import Box, Canvas
from gymzoo.envs.drawing.graph import Graph
from gymzoo.envs.drawing.grid import Board
from gymzoo.envs.drawing.hidden import HEADING, PANEL, paint_heading, paint_view
from gymzoo.envs.pomdp.env import POMDPEnv
from gymzoo.viewer import shading
from gymzoo.viewer.agent_view import AgentView
from gymzoo.viewer.scenes.base import Scene, split
from gymzoo.viewer.scenes.picture import paint_fitted
from gymzoo.viewer.shading import Legend, Scale
from gymzoo.viewer.stepper import Stepper

MOST_BARS = 10


class BeliefScene(Scene):
    def __init__(self, stepper: Stepper, agent_view: AgentView) -> None:
        super().__init__(stepper, agent_view)
        inner = self.world.inner
        self.state_names, self.observation_names = inner.state_names, inner.observation_names
        self.graph: Graph | None = None
        self.offer("hidden-state", on=True)
        self.offer("belief", stepper.observed.filter is not None, on=True)

    def paint(self, canvas: Canvas, room: Box) -> Legend:
        inner, observed = self.world.inner, self.stepper.observed
        known = self.shows("belief") and observed.saw_start
        belief = observed.filter.belief if known and observed.filter is not None else None
        walls = inner.walls_seen()
        legend, on_map = Legend(), hasattr(inner, "maze")
        if self.shows("belief") and not on_map:
            room, below = split(room, 176)
            legend += self._paint_bars(canvas, below, belief)

        view = Box(0, 0, min(room.width, 460), min(room.height, 420)).move_to(center=room.center)
        if self.shows("hidden-state") or (on_map and self.shows("belief")):
            stage = Box(*room.topleft, room.width - PANEL - 8, room.height)
            view = Box(0, 0, PANEL - 12, 140 if walls is None else 260).move_to(
                center=(room.right - (PANEL - 12) / 2, room.centery)
            )
            name = self.state_names[inner.dynamics.state] if self.shows("hidden-state") else "?"
            paint_heading(canvas, stage, "Hidden state", name)
            stage = split(stage, stage.height - HEADING)[1]
            legend += self._paint_map(canvas, stage, belief) if on_map else []
            if not on_map:
                self._paint_state(canvas, stage)
        seen = self.observation_names[inner.dynamics.seen]
        paint_view(canvas, view, seen, walls, "Observation")
        return legend

    def _paint_state(self, canvas: Canvas, room: Box) -> None:
        inner = self.world.inner
        if type(inner).draw_state is not POMDPEnv.draw_state:
            paint_fitted(canvas, room, inner.draw_state(), most=1.0)
            return
        if self.graph is None or self.graph.room != room:
            self.graph = Graph(inner.pomdp().mdp, room, None, inner.action_names, self.state_names)
        self.graph.paint(canvas, inner.dynamics.state)

    def _paint_map(self, canvas: Canvas, room: Box, belief: np.ndarray | None) -> Legend:
        inner, legend = self.world.inner, Legend()
        board = Board(canvas, inner.maze.layout, room.inflate(-6, -6), 110)
        if belief is None:
            board.paint()
        else:
            legend.append(scale := Scale("exact belief", shading.AMOUNTS, 0, float(belief.max())))
            board.paint(scale.colours(belief).reshape(board.rows, board.columns, 3))
        if self.shows("hidden-state"):
            board.mark(inner.dynamics.state, 0.22)
            legend.append(shading.dot_key("true state", ink.ORANGE, ink.INK))
        return legend

    def _paint_bars(self, canvas: Canvas, room: Box, belief: np.ndarray | None) -> Legend:
        """Of many states, the likeliest."""
        if belief is None:
            canvas.text("The belief returns with the next episode", room.center, 15, ink.GREY)
            return []
        many = len(belief) > MOST_BARS
        states = np.sort(np.argsort(-belief, kind="stable")[:MOST_BARS])
        states = states[belief[states] > 0.001 * belief.max()] if many else states
        box = Box(room.left + 66, room.top + 34, room.width - 80, room.height - 62)
        axes, pitch = Axes(canvas, box, (-0.5, len(states) - 0.5), (0, 1)), box.width / len(states)
        axes.label_up("belief")
        true = self.world.inner.dynamics.state if self.shows("hidden-state") else None
        for slot, s in enumerate(states):
            x, colour = axes.x(slot), ink.ORANGE if s == true else ink.PURPLE
            axes.bar(slot, min(0.7, 110 / pitch), belief[s], colour)
            canvas.text(f"{belief[s]:.0%}", (x, axes.y(belief[s]) - 2), 15, anchor="midbottom")
            canvas.text(self.state_names[s], (x, box.bottom + 14), room=pitch - 6)
        title = "exact belief in the likeliest states" if many else "exact belief"
        marked: Legend = (
            [] if true is None else [shading.patch_key("in the true state", ink.ORANGE)]
        )
        return [shading.patch_key(title, ink.PURPLE), *marked]
