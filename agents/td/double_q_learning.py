from gymzoo.agents.parts.action_selection import greedy_action
from gymzoo.agents.parts.action_values import ActionValueAgent
from gymzoo.jit.declarations import setting, table
from gymzoo.jit.fields import Floats2D
from gymzoo.schedules import Scheduled


class DoubleQLearning(ActionValueAgent, trusted=True):
    """Two tables: a coin picks one to update, it names the best action, and the other values it.

        q1[s, a] += alpha (r + gamma q2[s', argmax q1[s', .]] - q1[s, a])

    It acts on their mean, `q`. Sutton and Barto (2018), equation 6.10.
    """

    bootstraps = True

    alpha: Scheduled = setting(default="200/(999+n)")

    q1: Floats2D = table(fill="initial_value")
    q2: Floats2D = table(fill="initial_value")

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        own, other = (self.q1, self.q2) if self.rng.random() < 0.5 else (self.q2, self.q1)
        future = 0.0
        if not terminated:
            best = greedy_action(self.rng.random(), own[s_next], self.masks.of(s_next))
            future = other[s_next, best]
        alpha = self.alpha.at(self.steps, (self.visits[s, a] + 1) // 2)  # each table gets half
        own[s, a] += alpha * (reward + self.gamma * future - own[s, a])
        self.q[s, a] = (own[s, a] + other[s, a]) / 2
