from gymzoo.agents.dyna.base import DynaAgent


class DynaQ(DynaAgent, trusted=True):
    """Q-learning, then backups of pairs drawn uniformly from those tried so far.

    Rauber's notes, Algorithm 11 (model="deterministic") and Algorithm 12 (model="counted");
    Sutton and Barto (2018), section 8.2.
    """

    def learn(self) -> None:
        self.learn_directly()
        self.record()
        for _ in range(self.planning_steps):
            self.back_up(self.any_pair(), 0.0)
