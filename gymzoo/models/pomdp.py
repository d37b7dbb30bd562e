"""`FinitePOMDP`: a finite MDP whose state is seen only through observations."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gymzoo.errors import InputError, unknown
from gymzoo.inputs import checks
from gymzoo.inputs.files import PathLike
from gymzoo.inspection.layers import Env, check_env_type
from gymzoo.inspection.tables import check_unaltered
from gymzoo.jit.fields import Floats, Ints, SmallInts
from gymzoo.models.frozen import Frozen
from gymzoo.models.limits import ROUNDING, check_size
from gymzoo.models.mdp import FiniteMDP

SETTINGS = ("gamma", "state_names", "action_names", "observation_names")
MAX_OBSERVATIONS = 1_000_000
Names = Sequence[str] | None


class FinitePOMDP(Frozen, trusted=True):
    """A hidden `mdp`, and what is seen on arriving in each state by each action, stored sparsely.

    Make one with `read`, `from_arrays`, `from_mdp` or `from_env`. It cannot be changed.

    Args:
        offsets, observations, probabilities: a compressed sparse row matrix with the row
            action * states + state. One more block of rows, for the action `n_actions`, gives the
            first observation of an episode. That may be `n_observations`, meaning "nothing yet".
        rewards: where they depend on the observation, one for each entry of `joint_outcomes()`.
    """

    mdp: FiniteMDP
    n_states: int
    n_actions: int
    n_observations: int
    n_symbols: int
    """The size of the observation space: one more than `n_observations` if episodes start blank."""
    gamma: float
    offsets: Ints
    observations: SmallInts
    probabilities: Floats
    rewards: Floats
    """Empty where the rewards of `mdp` say it all."""
    reward_offsets: Ints

    def __init__(
        self,
        mdp: FiniteMDP,
        offsets: Any,
        observations: Any,
        probabilities: Any,
        n_observations: int,
        gamma: float = 0.95,
        rewards: Any = (),
        state_names: Names = None,
        action_names: Names = None,
        observation_names: Names = None,
    ) -> None:
        self.mdp = checks.instance("mdp", mdp, FiniteMDP)
        if not mdp.mask.all():
            raise InputError("a POMDP must offer every action in every state, so it takes no mask")
        self.n_states, self.n_actions = mdp.n_states, mdp.n_actions
        self.n_observations = checks.count("observations", n_observations, 1, MAX_OBSERVATIONS)
        self.gamma = checks.fraction("gamma", gamma)
        self._names = {
            "state_names": _checked_names("state", state_names, self.n_states),
            "action_names": _checked_names("action", action_names, self.n_actions),
            "observation_names": _checked_names("observation", observation_names, n_observations),
        }
        checks.indices("an observation", observations, self.n_observations + 1)
        self.offsets, self.observations = offsets, observations
        self.probabilities = self._normalised(checks.numbers("probabilities", probabilities))
        later = self.observations[: self.offsets[mdp.mask.size]]
        checks.indices("an observation", later, self.n_observations)
        self.n_symbols = max(self.n_observations, self.observations.max() + 1)
        self._set_rewards(checks.numbers("rewards", rewards))
        self._freeze()

    @classmethod
    def read(cls, path: PathLike) -> "FinitePOMDP":
        """Read a file in Cassandra's `.pomdp` format."""
        from gymzoo.models.cassandra import reader

        model: FinitePOMDP = reader.read(path, cls)
        return model

    def write(self, path: PathLike) -> None:
        """Write a `.pomdp` file. The end of an episode becomes one more state, which absorbs."""
        from gymzoo.models.cassandra import writer

        writer.write(path, self)

    @classmethod
    def from_env(cls, env: Env) -> "FinitePOMDP":
        """The model of a partially observed environment. A finite MDP shows its whole state."""
        from gymzoo.models.emissions import certain

        check_env_type(env)
        inner: Any = env.unwrapped
        if not hasattr(inner, "pomdp"):
            mdp = FiniteMDP.from_env(env)
            itself = certain(np.arange(mdp.n_states))
            return cls.from_mdp(mdp, itself, first=itself, gamma=0.99)
        check_unaltered(env)
        return checks.instance("the environment's pomdp()", inner.pomdp(), FinitePOMDP)

    @classmethod
    def from_mdp(
        cls, mdp: FiniteMDP, emissions: Any, *, first: Any = None, **settings: Any
    ) -> "FinitePOMDP":
        """Hide the state of `mdp`.

        Args:
            emissions: P(o | a, s') as `[a, s', o]`, or as `[s', o]` if the action plays no part.
                A SciPy sparse matrix has the row s', or the row a * states + s'.
            first: `[s, o]`, for an episode's first observation. If None it is a blank.
            settings: `gamma`, `state_names`, `action_names` and `observation_names`.
        """
        from gymzoo.models.emissions import observation_lists

        for name in sorted(settings.keys() - SETTINGS):
            raise unknown("argument", name, ("first", *SETTINGS))
        return cls(mdp, *observation_lists(mdp, emissions, first), **settings)

    @classmethod
    def from_arrays(
        cls,
        P: Any,
        emissions: Any,
        R: Any,
        *,
        actions_first: bool = False,
        start: Any = None,
        terminal: Any = None,
        **settings: Any,
    ) -> "FinitePOMDP":
        """`FiniteMDP.from_arrays`, then `from_mdp`, each with its own arguments."""
        hidden = FiniteMDP.from_arrays(
            P, R, actions_first=actions_first, start=start, terminal=terminal
        )
        return cls.from_mdp(hidden, emissions, **settings)

    def arrays(self) -> dict[str, Any]:
        """The constructor's arguments."""
        names = "mdp", "offsets", "observations", "probabilities", "n_observations", "gamma"
        return {name: getattr(self, name) for name in (*names, "rewards")} | self._names

    @property
    def start(self) -> np.ndarray:
        """The belief before anything is seen."""
        return self.mdp.start

    @cached_property
    def state_names(self) -> list[str]:
        return self._listed("state_names", self.n_states)

    @cached_property
    def action_names(self) -> list[str]:
        return self._listed("action_names", self.n_actions)

    @cached_property
    def observation_names(self) -> list[str]:
        return self._listed("observation_names", self.n_observations)

    def row(self, a: int, s_next: int) -> tuple[int, int]:
        """The entries for what is seen on reaching `s_next` by `a`."""
        pair = a * self.n_states + s_next
        return self.offsets[pair], self.offsets[pair + 1]

    def likelihood(self, a: int, s_next: int, observation: int) -> float:
        first, stop = self.row(a, s_next)
        total = 0.0
        for j in range(first, stop):
            total += self.probabilities[j] * (self.observations[j] == observation)
        return total

    def reward(self, s: int, a: int, k: int, nth: int) -> float:
        """For the outcome `k` of the MDP, seen as the `nth` entry of its row."""
        if len(self.rewards):
            reward: float = self.rewards[self.reward_offsets[k] + nth]
            return reward
        return self.mdp.reward(s, a, k)

    def outcome_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The state and the action of each outcome of the MDP."""
        pairs = np.arange(self.mdp.mask.size).repeat(np.diff(self.mdp.offsets))
        return pairs // self.n_actions, pairs % self.n_actions

    def joint_outcomes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each outcome k of the MDP, paired with each entry j of `observations` that can follow."""
        firsts, widths = self.rows_of_outcomes()
        check_size(int(widths.sum()))
        k = np.arange(len(widths)).repeat(widths)
        return k, np.arange(len(k)) + (firsts + widths - widths.cumsum())[k]

    def rows_of_outcomes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each outcome of the MDP, where its row of observations starts, and its length."""
        rows = self.outcome_pairs()[1] * self.n_states + self.mdp.successors
        return self.offsets[rows], np.diff(self.offsets)[rows]

    def __repr__(self) -> str:
        sizes = f"{self.n_states} states, {self.n_actions} actions"
        return f"FinitePOMDP({sizes}, {self.n_observations} observations, gamma={self.gamma:g})"

    def _listed(self, kind: str, size: int) -> list[str]:
        return list(self._names[kind] or map(str, range(size)))

    def _normalised(self, probabilities: np.ndarray) -> np.ndarray:
        count, widths = len(self.observations), np.diff(self.offsets)
        if (
            len(widths) != (self.n_actions + 1) * self.n_states
            or probabilities.shape != (count,)
            or (self.offsets[0], self.offsets[-1]) != (0, count)
            or (self.offsets[1:] < self.offsets[:-1]).any()
        ):
            raise InputError("offsets, observations and probabilities do not fit the model")
        if count and probabilities.min() < 0:
            raise InputError(f"an observation has the probability {probabilities.min():g}")
        rows = np.arange(len(widths)).repeat(widths)
        totals = np.bincount(rows, probabilities, len(widths))
        worst = int(np.abs(totals - 1).argmax())
        if abs(totals[worst] - 1) > ROUNDING:
            a, s = divmod(worst, self.n_states)
            when = f"after action {a}" if a < self.n_actions else "at the start"
            raise InputError(
                f"the observation probabilities of state {s} {when} sum to {totals[worst]:.7g}, "
                "not 1"
            )
        return probabilities if abs(totals[worst] - 1) < 1e-14 else probabilities / totals[rows]

    def _set_rewards(self, rewards: np.ndarray) -> None:
        self.rewards = rewards
        if not len(self.rewards):
            self.reward_offsets = np.zeros(0, np.int64)
            return
        k, j = self.joint_outcomes()
        if rewards.shape != k.shape:
            raise InputError(f"rewards must hold one number for each of {len(k)} joint outcomes")
        self.reward_offsets = np.searchsorted(k, np.arange(len(self.mdp.successors)))
        expected = np.add.reduceat(rewards * self.probabilities[j], self.reward_offsets)
        self.mdp = FiniteMDP(**self.mdp.arrays() | {"rewards": expected})


def _checked_names(kind: str, names: Names, size: int) -> list[str] | None:
    if names is None:
        return None
    listed = [str(name) for name in names] if isinstance(names, list | tuple | np.ndarray) else []
    if len(listed) != size or len(set(listed)) != size:
        raise InputError(f"{kind}_names must list {size} different names")
    return listed
