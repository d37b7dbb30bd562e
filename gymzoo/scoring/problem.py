"""The model that an environment's exact scores come from."""

from gymzoo.inspection.layers import Env
from gymzoo.models.mdp import FiniteMDP
from gymzoo.models.trusted import trusted_model
from gymzoo.tabulation.env import table_of


def scored_model(env: Env) -> FiniteMDP | None:
    """For a tabulated environment, its states need not be its observations."""
    table = table_of(env)
    return trusted_model(env) if table is None else table.mdp
