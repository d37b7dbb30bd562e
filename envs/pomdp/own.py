"""`gymzoo/POMDP-v0`."""

from gymzoo.envs.pomdp.env import POMDPEnv
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inputs.files import PathLike
from gymzoo.models.pomdp import FinitePOMDP


class OwnPOMDP(POMDPEnv, trusted=True):
    """Your own POMDP as an environment. With neither argument, a machine that wears out unseen.

    Args:
        model: a `FinitePOMDP`.
        path: a file in Cassandra's `.pomdp` format.
    """

    def __init__(
        self,
        model: FinitePOMDP | None = None,
        path: PathLike | None = None,
        render_mode: str | None = None,
    ) -> None:
        if path is not None:
            if model is not None:
                raise InputError("give model or path, not both")
            model = FinitePOMDP.read(path)
        elif model is None:
            model = FinitePOMDP.from_arrays(
                P=[[[0.9, 0.1], [1, 0]], [[0, 1], [1, 0]]],
                emissions=[[0.9, 0.1], [0.4, 0.6]],
                R=[[1, -2], [0, -2]],
                start=[1, 0],
                state_names=["sound", "worn"],
                action_names=["run", "repair"],
                observation_names=["quiet", "rattle"],
            )
        super().__init__(checks.instance("model", model, FinitePOMDP), render_mode)
