from gymzoo.agents.parts.action_values import ActionValueAgent


class QLearning(ActionValueAgent, trusted=True):
    """Off-policy TD control: learns the greedy policy's values, whatever it does to explore.

        q[s, a] += alpha (r + gamma max q[s', .] - q[s, a])

    Sutton and Barto (2018), equation 6.8; Rauber's notes, Algorithm 5.
    """

    bootstraps = True

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        future = 0.0 if terminated else self.best_value(s_next)  # a time limit still bootstraps
        delta = reward + self.gamma * future - self.q[s, a]
        self.q[s, a] += self.step_size(s, a) * delta
