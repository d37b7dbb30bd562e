from gymzoo.agents.dyna.base import DynaAgent
from gymzoo.agents.dyna.model import TERMINATED
from gymzoo.jit.declarations import saved


class TrajectorySampling(DynaAgent, trusted=True):
    """Dyna-Q whose backups follow an imagined episode, and so go where the policy goes.

    The imagined episode restarts from the real one's first state when it terminates, leaves the
    model, or with probability 1 - gamma a step. Sutton and Barto (2018), section 8.6.
    """

    first_state: int = saved(below="states")
    imagined: int = saved(below="states")

    def count(self) -> None:
        if not self.mid_episode:
            self.first_state = self.transition[0]

    def learn(self) -> None:
        self.learn_directly()
        self.record()
        for _ in range(self.planning_steps):
            a = self.exploration.draw(self, self.imagined, True)
            pair = self.learned.row(self.imagined, a)
            successor = TERMINATED
            if pair:
                self.back_up(pair, 0.0)
                successor = self.learned.draw_successor(pair, self.rng.random())
            goes_on = successor != TERMINATED and self.rng.random() < self.gamma
            self.imagined = successor if goes_on else self.first_state
