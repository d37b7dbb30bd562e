"""Upgrades policy-gradient and deep agents from format 2 to format 3."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gymzoo.encoding.coordinates import Coordinates
from gymzoo.inputs.checks import LARGEST_COUNT

State = dict[str, Any]


def migrate_sections(sections: dict[str, Any], class_name: str) -> None:
    """Update `sections` in place. States are matched by their keys, to cover users' subclasses."""
    state = sections["state"]
    if not state.keys() >= {"encoder", "states", "mid_episode"}:  # a plain Python agent
        return
    if "points" in state["states"]:
        categories = state["encoder"]
        is_full = len(categories or ()) >= 64  # format 2 let further texts share these categories
        state["encoder"] = {"categories": categories, "shares_categories": is_full}
    for part in _iterate_parts(state):
        if part.keys() >= {"means", "variances", "count"}:
            _migrate_inputs(part)
    if state.keys() >= {"buffer", "returns", "held_for"}:
        _keep_image_axes(sections)


def _iterate_parts(state: State) -> Iterator[State]:
    """Yield the nested states, innermost first. The encoder's keys are arbitrary texts."""
    for name, value in list(state.items()):
        if isinstance(value, dict) and name != "encoder":
            yield from _iterate_parts(value)
            yield value


def _migrate_inputs(inputs: State) -> None:
    """The windows are marked as finished, so that they never replace the saved moments."""
    size = len(inputs["means"])
    empty_moments = {name: np.zeros(size) for name in ("means", "variances", "thresholds")}
    inputs["standardizer"] = {
        "moments": empty_moments | {name: inputs[name] for name in ("means", "variances")},
        "count": inputs["count"],
        "uses_floor": np.ones(size, np.bool_),
        "window": empty_moments,
        "previous_values": np.zeros(size),
        "change_counts": np.full(size, LARGEST_COUNT),
    }


def _keep_image_axes(sections: dict[str, Any]) -> None:
    space = sections["kwargs"].get("observation_space")
    if space is None:
        space = sections["args"][0]
    shapes = [leaf.space.shape or () for leaf in Coordinates(space).leaves]
    if any(len(shape) >= 2 for shape in shapes):
        sections["settings"]["image_axes"] = [_get_row_axis(shape) for shape in shapes]


def _get_row_axis(shape: tuple[int, ...]) -> int | None:
    """Format 2 convolved every array of two or three axes whose sides were at least 5."""
    if len(shape) not in (2, 3):
        return None
    has_channels_first = (
        len(shape) == 3 and shape[0] != shape[1] and (shape[0] < shape[2] or shape[1] == shape[2])
    )
    row_axis = 1 if has_channels_first else 0
    return row_axis if min(shape[row_axis : row_axis + 2]) >= 5 else None
