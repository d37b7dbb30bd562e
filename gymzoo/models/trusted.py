"""An environment's model, only where it is certain to be right. A stranger's `P` might not be."""

from gymzoo.errors import InputError
from gymzoo.inspection.layers import Env, time_limit
from gymzoo.inspection.tables import is_known
from gymzoo.models.mdp import FiniteMDP


def trusted_model(env: Env) -> FiniteMDP | None:
    try:
        return FiniteMDP.from_env(env) if is_known(env.unwrapped) else None
    except InputError:
        return None


def never_ends(env: Env) -> bool:
    """True only where that is certain."""
    model = None if time_limit(env) else trusted_model(env)
    return model is not None and not len(model.terminations)
