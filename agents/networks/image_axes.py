"""Decides which arrays of an observation are images, and which axes are their rows and columns."""

from typing import Any

import gymnasium as gym
import numpy as np

from gymzoo.encoding.coordinates import Coordinates, Leaf
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inspection.layers import Env, wrappers_of
from gymzoo.jit.declarations import setting

MIN_IMAGE_SIDE = 5
MIN_UNBOUNDED_SIDE = 32
"""A matrix without bounds is an image only if it is square, or both its sides are this long."""

IMAGE_AXES = setting(
    default=None,
    fixed=True,
    help="for each part of the observation, the axis of its rows if it is an image, or else None. "
    "The next axis is its columns, and all others are channels. By default they are inferred.",
)

ImageAxes = list[int | None]


def infer_image_axes(space: gym.Space[Any], frame_stacks: Any = ()) -> ImageAxes:
    """`frame_stacks` lists the shapes whose first axis is known to index stacked frames."""
    coordinates = Coordinates(space)
    return [_infer_row_axis(coordinates, leaf, frame_stacks) for leaf in coordinates.leaves]


def infer_stacked_image_axes(env: Env) -> ImageAxes | None:
    """Use the FrameStackObservation wrappers of `env`. Return None if they change nothing.

    A shape alone can be ambiguous: (8, 6) may be a board, or eight vectors.
    """
    frame_stacks = [
        leaf.space.shape
        for wrapper in wrappers_of(env)
        if isinstance(wrapper, gym.wrappers.FrameStackObservation)
        for leaf in Coordinates(wrapper.observation_space).leaves
    ]
    if not frame_stacks:
        return None
    image_axes = infer_image_axes(env.observation_space, frame_stacks)
    return None if image_axes == infer_image_axes(env.observation_space) else image_axes


def validate_image_axes(image_axes: Any, coordinates: Coordinates) -> ImageAxes:
    shapes = [leaf.space.shape or () for leaf in coordinates.leaves]
    if not isinstance(image_axes, list | tuple) or len(image_axes) != len(shapes):
        raise InputError(
            f"image_axes must list an axis or None for each of the observation's shapes {shapes}, "
            f"got {image_axes!r}"
        )
    for axis, shape in zip(image_axes, shapes):
        if axis is not None and not _has_image_sides(shape, checks.count("image_axes", axis)):
            raise InputError(
                f"image_axes={image_axes!r} needs axes {axis} and {axis + 1} of shape {shape} to "
                f"have lengths of at least {MIN_IMAGE_SIDE}; pass None for that array"
            )
    return [None if axis is None else int(axis) for axis in image_axes]


def arrange_pixels(values: np.ndarray, shape: tuple[int, ...], row_axis: int) -> np.ndarray:
    """Reshape the flat `values` of an array of `shape` to [row, column, channel]."""
    pixels = np.moveaxis(values.reshape(shape), (row_axis, row_axis + 1), (0, 1))
    return pixels.reshape(*pixels.shape[:2], -1)


def _infer_row_axis(coordinates: Coordinates, leaf: Leaf, frame_stacks: Any) -> int | None:
    shape = frame_shape = leaf.space.shape or ()
    while frame_shape and frame_shape in frame_stacks:
        frame_shape = frame_shape[1:]
    if len(frame_shape) < 2:
        return None
    has_channels_last = len(frame_shape) > 2 and not _has_channels_first(*frame_shape[-3:])
    row_axis = len(shape) - (3 if has_channels_last else 2)
    if not _has_image_sides(shape, row_axis):
        return None
    if len(frame_shape) == 2 and _is_unbounded_table(coordinates, leaf):
        return None
    return None if _has_bounds_by_feature(leaf, row_axis) else row_axis


def _has_channels_first(first: int, middle: int, last: int) -> bool:
    """Two equal lengths are an image's sides. Otherwise the shorter end axis is the channels."""
    return first != middle and (first < last or middle == last)


def _has_image_sides(shape: tuple[int, ...], row_axis: int) -> bool:
    sides = shape[row_axis : row_axis + 2]
    return len(sides) == 2 and min(sides) >= MIN_IMAGE_SIDE


def _is_unbounded_table(coordinates: Coordinates, leaf: Leaf) -> bool:
    height, width = leaf.space.shape[-2:]
    is_unbounded = bool(coordinates.open_ends[:, leaf.place].all())
    return is_unbounded and height != width and min(height, width) < MIN_UNBOUNDED_SIDE


def _has_bounds_by_feature(leaf: Leaf, row_axis: int) -> bool:
    """Whether the bounds vary by column but not by row, as those of stacked vectors do."""
    if not isinstance(leaf.space, gym.spaces.Box):
        return False
    bounds = np.stack([leaf.space.low, leaf.space.high], axis=-1)
    varies_by_row, varies_by_column = (
        (bounds != bounds.take([0], axis)).any() for axis in (row_axis, row_axis + 1)
    )
    return bool(varies_by_column and not varies_by_row)
