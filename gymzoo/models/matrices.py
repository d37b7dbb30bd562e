"""Builds a model from transition and reward arrays, dense or sparse."""

from collections.abc import Set
from typing import Any

import numpy as np
from scipy import sparse

from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.models.limits import check_size


def outcome_lists(
    P: Any, R: Any, actions_first: bool, mask: Any, start: Any, terminal: Any
) -> tuple[Any, ...]:
    """The arguments of `FiniteMDP`."""
    P, R = _unpacked(P), _unpacked(R)
    transitions: Any = sparse.csr_array(
        _by_pair("P", P, actions_first), dtype=np.float64, copy=True
    )
    check_size(transitions.nnz)
    pairs, states = transitions.shape
    if not (pairs and states) or pairs % states:
        raise InputError(
            f"P needs a row for each state and action, not the shape {transitions.shape}"
        )
    shape = states, pairs // states
    payoffs, per_outcome = _payoffs(R, shape, actions_first)
    ends = _terminal_flags(terminal, states)
    available = _available(mask, shape) & (per_outcome or payoffs != -np.inf)
    available[ends] |= ~available[ends].any(axis=1, keepdims=True)

    # What cannot be played still needs an outcome: it stays put, and pays nothing.
    played = (available & ~ends[:, np.newaxis]).ravel()
    if not played.all():
        transitions.data[~played.repeat(np.diff(transitions.indptr))] = 0.0
        idle = np.flatnonzero(~played)
        transitions += sparse.csr_array(
            (np.ones(len(idle)), (idle, idle // shape[1])), transitions.shape
        )
    transitions.eliminate_zeros()
    if per_outcome:
        rows = np.arange(pairs, dtype=np.int32).repeat(np.diff(transitions.indptr))
        rewards = np.where(played[rows], payoffs[rows, transitions.indices], 0.0)
    else:
        rewards = np.where(played.reshape(shape), payoffs, 0.0)
    if start is None and ends.any() and not ends.all():
        start = ~ends / (~ends).sum()
    terminations = ends[transitions.indices] if ends.any() else None
    return (
        transitions.indptr,
        transitions.indices,
        transitions.data,
        rewards,
        available,
        start,
        terminations,
    )


def _unpacked(given: Any) -> Any:
    """pymdptoolbox also keeps a matrix for each action in an array of objects."""
    boxed = isinstance(given, np.ndarray) and given.dtype == object and given.ndim == 1
    return list(given) if boxed else given


def _by_pair(name: str, given: Any, actions_first: bool) -> Any:
    """A matrix with the row s * actions + a and a column for each successor."""
    if _is_sparse_list(given):
        if not actions_first:
            raise InputError(f"{name} is a matrix for each action, so pass actions_first=True")
        matrices = [matrix if _is_sparse(matrix) else _floats(name, matrix) for matrix in given]
        shapes = {matrix.shape for matrix in matrices} | {matrices[0].shape[::-1]}
        if len(shapes) > 1 or matrices[0].ndim != 2:
            raise InputError(f"the matrices of {name} must all be states by states")
        given = sparse.vstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")
    if _is_sparse(given):
        matrix = sparse.csr_array(given)
        if actions_first and matrix.shape[1] and matrix.shape[0] % matrix.shape[1] == 0:
            return matrix[np.arange(matrix.shape[0]).reshape(-1, matrix.shape[1]).T.ravel()]
        return matrix
    array = _floats(name, given)
    if array.ndim == 2 and not actions_first:
        return array
    if array.ndim != 3 or array.shape[2] != array.shape[int(actions_first)] or not array.size:
        wanted = "[a, s, s']" if actions_first else "[s, a, s']"
        fits = array.ndim == 3 and array.shape[2] == array.shape[1 - actions_first] > 0
        mend = f"; that fits actions_first={not actions_first}" if fits else ""
        raise InputError(f"{name} must be indexed {wanted}, not shaped {array.shape}{mend}")
    return (array.swapaxes(0, 1) if actions_first else array).reshape(-1, array.shape[2])


def _payoffs(R: Any, shape: tuple[int, int], actions_first: bool) -> tuple[Any, bool]:
    """The rewards, and whether they are by pair and successor rather than [s, a]."""
    states, pairs = shape[0], shape[0] * shape[1]
    if _is_sparse(R) and R.shape in (shape, (states,)):
        R = R.toarray()
    if not (_is_sparse(R) or _is_sparse_list(R)):
        R = _floats("R", R)
        if R.shape in (shape, (pairs,)):
            return R.reshape(shape), False
        if R.shape == (states,):
            return R.repeat(shape[1]).reshape(shape), False
    if getattr(R, "ndim", 3) == 3 or R.shape == (pairs, states):
        by_outcome = _by_pair("R", R, actions_first)
        if by_outcome.shape == (pairs, states):
            return by_outcome, True
    raise InputError(
        f"with {states} states and {shape[1]} actions, R must be R[s, a], R[s] or shaped like P, "
        f"not shaped {(len(R), *np.shape(R[0])) if _is_sparse_list(R) else R.shape}"
    )


def _is_sparse(given: Any) -> bool:
    return isinstance(given, sparse.sparray | sparse.spmatrix)


def _is_sparse_list(given: Any) -> bool:
    return isinstance(given, list | tuple) and any(map(_is_sparse, given))


def _floats(name: str, given: Any) -> np.ndarray:
    try:
        return np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers ({error})") from None


def _available(mask: Any, shape: tuple[int, int]) -> np.ndarray:
    flags = np.ones(shape, np.bool_) if mask is None else checks.numbers("mask", mask) != 0
    if flags.shape != shape:
        raise InputError(f"mask must have the shape {shape}, not {flags.shape}")
    return flags


def _terminal_flags(terminal: Any, states: int) -> np.ndarray:
    """From a list of states, or a flag for each."""
    listed = [] if terminal is None else [*terminal] if isinstance(terminal, Set) else terminal
    given = np.atleast_1d(_floats("terminal", listed).squeeze())
    binary = given.ndim == 1 and bool(np.isin(given, (0, 1)).all())
    # A list of states has no reason to name one twice.
    only_flags = binary and (np.asarray(listed).dtype == bool or len(set(given)) < len(given))
    if binary and len(given) == states:
        if only_flags or given.max() >= states:
            return np.asarray(given == 1)
        raise InputError(
            f"terminal={given.astype(int).tolist()} could be states or a flag for each state; "
            "write flags as True and False"
        )
    if given.ndim != 1 or (only_flags and given.size) or not np.array_equal(given, given.round()):
        raise InputError(f"terminal must list states, or hold {states} flags, not {terminal!r}")
    checks.indices("a terminal state", given.clip(-(2**62), 2**62).astype(np.int64), states)
    return np.isin(np.arange(states), given)
