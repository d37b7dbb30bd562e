"""Small pictures, one to a cell, laid over a whole grid in one go."""

import functools

import numpy as np
import pygame

from gymzoo.envs.drawing import canvas as ink
from gymzoo.envs.drawing.canvas import Canvas

Moves = tuple[tuple[int, int], ...]
"""(down, right) for each action."""
COMPASS: Moves = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


def arrows(
    chosen: np.ndarray, on_dark: np.ndarray, moves: Moves, side: int, reach: float
) -> np.ndarray:
    """RGBA pixels with an arrow for each `chosen[row, column, move]`."""
    codes = chosen @ (2 << np.arange(len(moves))) + on_dark
    used = np.flatnonzero(np.bincount(codes.ravel()))
    tiles = np.zeros((used[-1] + 1, side, side), np.uint32)
    tiles[used] = [_arrow_tile(int(code), moves, side, reach) for code in used]
    return _joined(tiles.take(codes, axis=0))


def wedges(colours: np.ndarray, moves: Moves, side: int) -> np.ndarray:
    """RGB pixels in which each cell's `colours[row, column, move]` point their own way."""
    rows, columns = colours.shape[:2]
    opaque = np.full((rows, columns, len(moves) + 1, 4), 255, np.uint8)
    opaque[:, :, :-1, :3] = colours
    cells = opaque.view(np.uint32)[..., 0].take(_wedge_tile(moves, side), axis=2)
    return _joined(cells)[..., :3]


def pooled(chosen: np.ndarray, live: np.ndarray, moves: Moves, block: int) -> np.ndarray:
    """For each block of cells, the point of the `COMPASS` nearest to their mean direction."""
    down, right = (block_sums(chosen @ part, block) for part in np.transpose(moves))
    point = np.round(np.arctan2(down, right) / (np.pi / 4)).astype(np.intp) % 8
    clear = np.hypot(down, right) > 0.35 * block_sums(live, block)
    return np.asarray((point[..., np.newaxis] == np.arange(8)) & clear[..., np.newaxis])


def block_sums(table: np.ndarray, block: int) -> np.ndarray:
    """Leaves out any part of a block at the far edges."""
    rows, columns = np.array(table.shape) // block
    whole = table[: rows * block, : columns * block]
    return np.asarray(whole.reshape(rows, block, columns, block).sum(axis=1).sum(axis=2))


def _joined(cells: np.ndarray) -> np.ndarray:
    rows, columns, side, _ = cells.shape
    flat = np.ascontiguousarray(cells.swapaxes(1, 2))
    return flat.view(np.uint8).reshape(rows * side, columns * side, 4)


@functools.lru_cache(1024)
def _arrow_tile(code: int, moves: Moves, side: int, reach: float) -> np.ndarray:
    """Drawn large and then shrunk. Bit 0 of `code` is for a dark cell, the others for moves."""
    canvas = Canvas(1, 1, zoom=3 * side)
    canvas.surface.fill((0, 0, 0))
    ways = [np.array(move[::-1]) / np.hypot(*move) for k, move in enumerate(moves) if code >> k & 2]
    for way in ways:
        alone, across = len(ways) == 1, way[::-1] * (1, -1)
        head, stem = reach * (1.0 if alone else 0.62), reach * (0.13 if alone else 0.1)
        tail, tip = (
            0.5 - way * (reach if alone else stem),
            0.5 + way * reach * (1 if alone else 1.15),
        )
        neck = tip - way * head
        left = [tail + across * stem, neck + across * stem, neck + across * head * 0.58]
        right = [neck - across * head * 0.58, neck - across * stem, tail - across * stem]
        canvas.polygon([*left, tip, *right], ink.WHITE)
    tile = np.empty((side, side, 4), np.uint8)
    tile[..., :3] = ink.WHITE if code & 1 else ink.INK
    shrunk = pygame.transform.smoothscale(canvas.surface, (side, side))
    tile[..., 3] = pygame.surfarray.array_red(shrunk).T
    return tile.view(np.uint32)[..., 0]


@functools.lru_cache(8)
def _wedge_tile(moves: Moves, side: int) -> np.ndarray:
    """Each pixel's move, or one past the last on the white seams between them."""
    offsets = np.moveaxis(np.indices((side, side)) - (side - 1) / 2, 0, -1)
    leanings = offsets @ (np.transpose(moves) / np.hypot(*np.transpose(moves)))
    second, first = np.moveaxis(np.sort(leanings)[..., -2:], -1, 0)
    return np.where((first - second < 0.6) & (side >= 16), len(moves), leanings.argmax(axis=2))
