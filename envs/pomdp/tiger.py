"""`gymzoo/Tiger-v0`."""

import numpy as np

from gymzoo.envs.pomdp.env import POMDPEnv
from gymzoo.inputs import checks
from gymzoo.models.pomdp import FinitePOMDP


class Tiger(POMDPEnv, trusted=True):
    """A tiger is behind one of two doors (Kaelbling, Littman & Cassandra 1998).

    Listening costs 1. Opening the tiger's door costs 100, and the other pays 10. The tiger then
    hides afresh, and what is heard on that step means nothing. At gamma 0.95 the optimum is 19.37.

    Args:
        accuracy: the chance that listening hears the tiger on its true side.
    """

    def __init__(self, accuracy: float = 0.85, render_mode: str | None = None) -> None:
        accuracy = checks.fraction("accuracy", accuracy)
        stay, toss = np.eye(2), np.full((2, 2), 0.5)
        heard = [[accuracy, 1 - accuracy], [1 - accuracy, accuracy]]
        model = FinitePOMDP.from_arrays(
            P=[stay, toss, toss],
            emissions=[heard, toss, toss],
            R=[[-1, -100, 10], [-1, 10, -100]],
            actions_first=True,
            gamma=0.95,
            state_names=["tiger-left", "tiger-right"],
            action_names=["listen", "open-left", "open-right"],
            observation_names=["hear-left", "hear-right"],
        )
        super().__init__(model, render_mode)

    def draw_state(self) -> np.ndarray:
        from gymzoo.envs.drawing.doors import draw_doors

        seen = self.dynamics.seen
        return draw_doors(self.dynamics.state, seen if seen < 2 else None)
