"""Turns observation matrices into the sparse rows of a `FinitePOMDP`."""

from typing import Any

import numpy as np
from scipy import sparse

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.models.limits import check_size
from gymzoo.models.mdp import FiniteMDP


def observation_lists(mdp: FiniteMDP, emissions: Any, first: Any) -> tuple[Any, ...]:
    states, actions = checks.instance("mdp", mdp, FiniteMDP).mask.shape
    later = _matrix("emissions", emissions, [(actions, states), (states,), (actions * states,)])
    count = later.shape[1]
    blocks = [later] * (actions * states // later.shape[0])
    check_size(len(blocks) * later.nnz)
    opening = (
        certain(np.full(states, count)) if first is None else _matrix("first", first, [(states,)])
    )
    if first is not None and opening.shape[1] != count:
        raise InputError(f"first has {opening.shape[1]} observations, but emissions has {count}")
    for matrix in (later, opening):
        matrix.resize(matrix.shape[0], count + 1)
    rows = sparse.vstack([*blocks, opening], format="csr")
    return rows.indptr, rows.indices, rows.data, count


def certain(observations: np.ndarray, count: int | None = None) -> Any:
    """The matrix [s, o] under which each state always shows `observations[s]`."""
    size = len(observations)
    shape = size, count or observations.max() + 1
    return sparse.csr_array((np.ones(size), observations, np.arange(size + 1)), shape)


def _matrix(name: str, given: Any, row_shapes: list[tuple[int, ...]]) -> Any:
    """A sparse copy, with a column for each observation."""
    array: Any = given if sparse.issparse(given) else checks.numbers(name, given)
    if array.shape[:-1] not in row_shapes or not array.shape[-1]:
        wanted = " or ".join(f"({', '.join(map(str, rows))}, observations)" for rows in row_shapes)
        raise InputError(f"{name} must have the shape {wanted}, not {array.shape}")
    matrix = sparse.csr_array(array.reshape(-1, array.shape[-1]), dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
