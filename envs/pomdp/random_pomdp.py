"""`gymzoo/RandomPOMDP-v0`."""

import numpy as np

from gymzoo.envs.instances import instance_generator
from gymzoo.envs.pomdp.env import POMDPEnv
from gymzoo.envs.random_mdp import random_model
from gymzoo.inputs import checks
from gymzoo.models.limits import check_size
from gymzoo.models.pomdp import MAX_OBSERVATIONS, FinitePOMDP


class RandomPOMDP(POMDPEnv, trusted=True):
    """The random MDP of the same arguments, in which several states share each observation.

    Args:
        states, actions, successors, terminals: as for `gymzoo/RandomMDP-v0`.
        observations: how many there are. They are dealt to the states as evenly as can be.
        noise: the chance that a uniformly random observation takes the place of a state's own.
        gamma: the discount that solvers use by default.
        instance: which problem to draw. `reset(seed=)` drives only the noise.
    """

    def __init__(
        self,
        states: int = 10,
        actions: int = 3,
        observations: int = 4,
        successors: int | None = None,
        noise: float = 0.1,
        terminals: int = 0,
        gamma: float = 0.95,
        instance: int = 0,
        render_mode: str | None = None,
    ) -> None:
        states, actions = checks.count("states", states, 1), checks.count("actions", actions, 1)
        count = checks.count("observations", observations, 1, MAX_OBSERVATIONS)
        noise = checks.fraction("noise", noise)
        check_size(states * (actions + 1) * count)
        mdp = random_model(states, actions, successors, terminals, instance)
        own = instance_generator(instance).spawn(1)[0].permutation(states) % count
        shown = np.full((states, count), noise / count)
        shown[np.arange(states), own] += 1 - noise
        super().__init__(FinitePOMDP.from_mdp(mdp, shown, first=shown, gamma=gamma), render_mode)
