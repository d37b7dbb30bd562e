"""A pygame window that shows RGB frames and closes when asked. pygame is loaded on first use."""

import contextlib
import os
import sys
import time
from typing import TYPE_CHECKING, Any

import numpy as np

from gymzoo.errors import InputError

if TYPE_CHECKING:
    import pygame

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would land in --json output

BACKGROUND = (250, 250, 248)


class Window:
    """Leaves pygame's own display alone, which other environments may be using."""

    def __init__(self, title: str) -> None:
        self.title, self.closed = title, False
        self._window: Any = None
        self._renderer: Any = None
        self._id = 0

    @property
    def size(self) -> tuple[int, int] | None:
        """None until the first frame has opened it."""
        import pygame

        if self._window is None or not pygame.display.get_init():
            return None
        # An environment that quits pygame destroys the window. One pygame then raises.
        with contextlib.suppress(pygame.error):
            if self._window.id == self._id:
                width, height = self._window.size
                return width, height
        return None

    def show(self, frame: "np.ndarray | pygame.Surface") -> None:
        import pygame
        from pygame._sdl2 import video  # the only second window that both pygames have

        if self.closed:
            return
        if isinstance(frame, np.ndarray):
            frame = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
        if self.size is None:
            pygame.display.init()
            wanted = frame.get_rect()
            desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0]).scale_by(0.94)
            if wanted.width > desktop.width or wanted.height > desktop.height:
                wanted = wanted.fit(desktop)
            self._renderer = self._window = None
            self._window = video.Window(self.title, wanted.size, resizable=True)
            self._renderer, self._id = video.Renderer(self._window, accelerated=0), self._window.id
            self._renderer.draw_color = (*BACKGROUND, 255)
        place = frame.get_rect().fit(pygame.Rect((0, 0), self._window.size))
        if frame.get_size() != place.size:
            frame = pygame.transform.smoothscale(frame, place.size)
        self._renderer.clear()
        if place.width and place.height:
            video.Texture.from_surface(self._renderer, frame).draw(dstrect=place)
        self._renderer.present()

    def listen(self, seconds: float) -> list[str]:
        """The names of the keys pressed. Returns early on a key, on closing, or to be redrawn."""
        import pygame

        deadline, keys, stale = time.monotonic() + seconds, [], False
        while not self.closed:
            for event in pygame.event.get():
                if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                    self.close()
                elif event.type == pygame.KEYDOWN:
                    # What was typed comes first, because keyboards put digits and + anywhere.
                    typed = getattr(event, "unicode", "").strip().lower()
                    named = pygame.key.name(event.key)
                    keys.append(typed if typed and typed.isprintable() else named)
                stale |= event.type in (pygame.WINDOWSIZECHANGED, pygame.WINDOWEXPOSED)
            if "escape" in keys:
                self.close()
            if keys or stale or time.monotonic() >= deadline:
                break
            time.sleep(0.004)
        return keys

    def wait(self, seconds: float) -> None:
        """Let time pass, but close at once on Escape or the close button."""
        deadline = time.monotonic() + seconds
        self.listen(seconds)
        while not self.closed and (left := deadline - time.monotonic()) > 0:
            self.listen(left)

    def close(self) -> None:
        self._renderer = None  # it must go before its window
        if self.size is not None:
            self._window.destroy()
        self._window, self.closed = None, True


def require_display(mend: str = "run this on a desktop") -> None:
    """Without a screen SDL quietly opens a window that nobody can see or close."""
    import pygame

    absent = InputError(f"there is no display to open a window on; {mend}")
    named = os.environ.keys() & {"SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY"}
    if sys.platform == "linux" and not named:
        raise absent  # before SDL's search for one prints errors of its own
    try:
        pygame.display.init()
    except pygame.error as error:
        raise InputError(f"cannot open a window: {error}; {mend}") from None
    if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in named:
        raise absent
