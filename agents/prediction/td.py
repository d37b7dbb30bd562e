from gymzoo.agents.prediction.base import PredictionAgent
from gymzoo.inputs import checks
from gymzoo.jit.declarations import saved, setting


class TDPrediction(PredictionAgent, trusted=True):
    """TD(0), and n-step TD: moves each value toward n rewards and the value that follows them.

        v[s] += alpha rho (r1 + gamma r2 + ... + gamma^n v[s'] - v[s])

    Off-policy, rho is the product of the n importance ratios. Sutton and Barto (2018),
    equations 6.2, 7.2 and 7.9.
    """

    bootstraps = True

    n: int = setting(default=1, check=checks.positive_count, help="how many rewards to wait for.")

    latest: int = saved(below="states", low=-1)
    """The state to bootstrap from, or -1 after termination."""

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        self.episode.append(s, a, reward, self.ratio(s, a))
        self.latest = -1 if terminated else s_next
        self.update_down_to(self.n - 1)

    def conclude(self) -> None:
        self.update_down_to(0)

    def update_down_to(self, waiting: int) -> None:
        episode = self.episode
        while episode.length > waiting:
            s, rho = episode.states[0], episode.ratios[: episode.length].prod()
            future = 0.0 if self.latest < 0 else self.v[self.latest]
            delta = episode.total(future, self.gamma) - self.v[s]
            self.require_finite(rho * delta)
            self.v[s] += self.step_size(s) * rho * delta
            episode.drop_first()
