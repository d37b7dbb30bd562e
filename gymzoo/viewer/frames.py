"""An environment's own pictures, whatever their format, or the reason that there are none."""

import contextlib
import logging
import sys
import warnings
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pygame

from gymzoo.display.window import BACKGROUND
from gymzoo.inspection.layers import Env

MODES = "rgb_array", "ansi"
_ABSENT = object()


class Frames:
    _mujoco_failure: ClassVar[str] = ""
    """Kept for the whole process, which MuJoCo aborts at a second try without OpenGL."""

    def __init__(self, env: Env) -> None:
        self._inner: Any = env.unwrapped
        offered = self._inner.render_mode, *(self._inner.metadata.get("render_modes") or ())
        usable = [offered[0]] if offered[0] in MODES else [m for m in MODES if m in offered]
        self.mode: str | None = usable[0] if usable else None
        self.failure = ""
        """Why there is no picture. Once `render` has raised, it is not called again."""
        self._brightest, self._tried = 0.0, False
        self._replaced: dict[str, Any] = {}
        """What the attributes that `render` has set were before."""

    @contextlib.contextmanager
    def lending_mode(self) -> Iterator[None]:
        """Most environments read their render mode when they draw, so it can be lent a while."""
        inner, own = self._inner, self._inner.render_mode
        with contextlib.suppress(AttributeError):  # it may be read-only
            inner.render_mode = self.mode or own
        try:
            yield
        finally:
            with contextlib.suppress(AttributeError):
                inner.render_mode = own
            # Finding an off-screen surface in place, a human mode would never open its window.
            for name, value in self._replaced.items() if own == "human" else ():
                if value is _ABSENT:
                    vars(inner).pop(name, None)
                elif value is None or value is False:
                    vars(inner)[name] = value

    def latest(self) -> np.ndarray | str | None:
        """RGB bytes, or text."""
        if self.mode is None or self.failure:
            return None
        before, is_mujoco = dict(vars(self._inner)), hasattr(self._inner, "mujoco_renderer")
        frame, self.failure = None, Frames._mujoco_failure * is_mujoco
        with self._quiet_if_failing():
            try:
                frame = None if self.failure else self._converted(self._inner.render())
            except Exception as error:
                cause = ": ".join(
                    filter(None, [type(error).__name__, *str(error).splitlines()[:1]])
                )
                self.failure = f"No picture, as rendering failed with {cause}"
                if is_mujoco and type(error).__name__ == "FatalError":
                    Frames._mujoco_failure = self.failure
        if self.failure:
            logging.getLogger("gymzoo").warning(self.failure)
        for name, value in vars(self._inner).items():
            if value is not (earlier := before.get(name, _ABSENT)):
                self._replaced.setdefault(name, earlier)
        return frame

    @contextlib.contextmanager
    def _quiet_if_failing(self) -> Iterator[None]:
        """A renderer that cannot start also warns, and its half-built parts raise as they go."""
        if self._tried:
            yield
            return
        self._tried, hook, sys.unraisablehook = True, sys.unraisablehook, lambda _: None
        try:
            with warnings.catch_warnings(record=True) as caught:
                yield
        finally:
            sys.unraisablehook = hook
        for warning in () if self.failure else caught:
            warnings.showwarning(
                warning.message, warning.category, warning.filename, warning.lineno
            )

    def _converted(self, frame: Any) -> np.ndarray | str | None:
        listed = isinstance(frame, list | tuple)
        if frame is None or (listed and not frame):
            return None
        if isinstance(frame, pygame.Surface):
            return pygame.surfarray.array3d(frame).swapaxes(0, 1)
        if listed and isinstance(frame[0], str):
            return "\n".join(frame)
        if hasattr(frame, "getvalue"):
            return str(frame.getvalue())
        if isinstance(frame, str) or (pixels := np.asarray(frame)).dtype.kind not in "biuf":
            return str(frame)
        if pixels.ndim == 4 or (listed and pixels.ndim == 3 and pixels.shape[2] > 4):
            pixels = pixels[-1]  # the frames since the last call
        if pixels.ndim == 3 and pixels.shape[0] <= 4 < pixels.shape[2]:
            pixels = np.moveaxis(pixels, 0, -1)
        if pixels.ndim not in (2, 3) or not pixels.size:
            raise ValueError(f"an array shaped {pixels.shape} is not a picture")
        return _rgb(np.atleast_3d(self._bytes(pixels)))

    def _bytes(self, pixels: np.ndarray) -> np.ndarray:
        if pixels.dtype == np.uint8:
            return pixels
        levels = np.nan_to_num(pixels.astype(np.float32), posinf=0)
        # Judged over all frames so far, so that a dark one from 0 to 255 does not flash white.
        self._brightest = max(self._brightest, float(levels.max()))
        levels = levels.clip(0, 255) * (255 if self._brightest < 2 else 1)
        return np.asarray(levels.clip(0, 255).round(), np.uint8)


def _rgb(pixels: np.ndarray) -> np.ndarray:
    """From grey or colour, with or without alpha."""
    depth = pixels.shape[2]
    colours = pixels[..., :3] if depth >= 3 else pixels[..., :1].repeat(3, axis=2)
    if depth in (2, 4) and pixels[..., -1].any():  # an alpha of all zeros is only padding
        alpha = pixels[..., -1:] / np.float32(255)
        return np.asarray((colours * alpha + (1 - alpha) * BACKGROUND).round(), np.uint8)
    return colours
