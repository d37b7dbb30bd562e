from gymnasium.spaces import Discrete

from gymzoo.contract.compiled_agent import CompiledAgent
from gymzoo.contract.masks import LatestMask
from gymzoo.encoding.encoders import Encoder
from gymzoo.jit.declarations import saved
from gymzoo.jit.fields import Bools, Floats
from gymzoo.numerics.sampling import allowed_index


class RandomAgent(CompiledAgent, trusted=True):
    """Chooses uniformly among the available actions, and learns nothing: the baseline to beat."""

    bootstraps = False
    unused_settings = ("bins", "low", "high")

    masks: LatestMask = saved()

    @property
    def available(self) -> Bools:
        """Which actions it may take now."""
        return self.masks.of(0)

    def observation_encoder(self) -> Encoder:
        numbered = isinstance(self.observation_space, Discrete)
        return super().observation_encoder() if numbered else Encoder()  # any space will do

    def choose(self, s: int, explore: bool) -> int:
        return allowed_index(self.rng.random(), self.available)

    def policy(self, s: int, out: Floats) -> None:
        share = 1.0 / self.available.sum()
        for a in range(self.action_count):
            out[a] = self.available[a] * share
