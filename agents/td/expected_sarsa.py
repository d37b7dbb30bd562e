from gymzoo.agents.parts.action_values import ActionValueAgent


class ExpectedSarsa(ActionValueAgent, trusted=True):
    """Sarsa without the noise of drawing the next action: it averages over them all.

        q[s, a] += alpha (r + gamma sum over a' of pi(a' | s') q[s', a'] - q[s, a])

    Sutton and Barto (2018), equation 6.9.
    """

    bootstraps = True

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        future = 0.0 if terminated else self.expected_value(s_next)
        delta = reward + self.gamma * future - self.q[s, a]
        self.q[s, a] += self.step_size(s, a) * delta

    def expected_value(self, s: int) -> float:
        # Measured from the best, so that rounding cannot part it from Q-learning when greedy.
        pi, best = self.exploration.behaviour(self, s, self.masks.of(s)), self.best_value(s)
        shortfall = 0.0
        for a in range(self.action_count):
            shortfall += pi[a] * (best - self.q[s, a])
        return best - shortfall
