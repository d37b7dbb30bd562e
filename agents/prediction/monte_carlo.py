from gymzoo.agents.parts.averages import Averages
from gymzoo.agents.parts.episode import LARGEST_RATIO, LONGEST
from gymzoo.agents.parts.settings import FIRST_VISIT, SAMPLING
from gymzoo.agents.prediction.base import PredictionAgent
from gymzoo.jit.declarations import saved, setting
from gymzoo.schedules import Scheduled


class MonteCarloPrediction(PredictionAgent, trusted=True):
    """Averages the returns that followed each state.

        v[s] += alpha (G - v[s])

    Sutton and Barto (2018), sections 5.1 and 5.5. An episode cut short counts as it stands.
    """

    bootstraps = False

    alpha: Scheduled = setting(default="1/n")
    first_visit: bool = FIRST_VISIT
    sampling: str = SAMPLING

    averages: Averages = saved()

    def setup(self) -> None:
        super().setup()
        self.averages = Averages(len(self.v), self.first_visit, self.sampling)

    def learn(self) -> None:
        s, a, reward, _, _ = self.transition
        self.episode.append(s, a, reward, self.ratio(s, a))
        self.averages.announce(s)
        if self.episode.length == LONGEST:
            self.conclude()

    def conclude(self) -> None:
        episode, total, weight = self.episode, 0.0, 1.0
        for t in range(episode.length - 1, -1, -1):
            total = episode.rewards[t] + self.gamma * total
            weight = min(weight * episode.ratios[t], LARGEST_RATIO)
            self.averages.add(self.v, episode.states[t], total, weight, self.alpha, self.steps)
        episode.length = 0
