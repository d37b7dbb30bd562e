from gymzoo.agents.parts.action_values import ActionValueAgent
from gymzoo.agents.parts.exploration import LookAhead
from gymzoo.jit.declarations import saved


class Sarsa(ActionValueAgent, trusted=True):
    """On-policy TD control: learns the values of the policy that it follows, slips and all.

        q[s, a] += alpha (r + gamma q[s', a'] - q[s, a])

    Sutton and Barto (2018), equation 6.7; Rauber's notes, Algorithm 4.
    """

    bootstraps = True

    exploration: LookAhead = saved()

    def learn(self) -> None:
        s, a, reward, s_next, terminated = self.transition
        future = 0.0 if terminated else self.q[s_next, self.exploration.next_action(self, s_next)]
        delta = reward + self.gamma * future - self.q[s, a]
        self.q[s, a] += self.step_size(s, a) * delta
