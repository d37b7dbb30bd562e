from gymzoo.agents.bayes.replanning import ReplanningAgent


class PosteriorSampling(ReplanningAgent, trusted=True):
    """Draws a model from the posterior, and acts optimally for it until the next is drawn.

    It explores for as long as plausible models disagree. Strens (2000); Osband, Russo and
    Van Roy (2013); Rauber's notes, Algorithm 16.
    """

    def imagine(self) -> None:
        self.posterior.draw(self.rng)
