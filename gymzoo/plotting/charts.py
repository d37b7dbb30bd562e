"""The look and the arguments that all our figures share. Matplotlib is loaded with this module."""

import contextlib
import functools
import io
import sys
from collections.abc import Iterator
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from gymzoo.display import notebook
from gymzoo.errors import InputError
from gymzoo.inputs import checks, files

# Okabe and Ito's hues, which stay distinct under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#2d323c", "#7d828c")


class NotebookFigure(Figure):
    """pyplot never hears of it, so it needs no closing, and it must show itself in a notebook."""

    def _repr_png_(self) -> bytes:
        with default_style(), io.BytesIO() as file:
            self.savefig(file, format="png")
            return file.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> None:
        notebook.note_shown(self)


class Plot:
    """The arguments of every `plot`. Ask for `panels` inside `drawing`, then return `figure`.

    Args:
        path: a file to save it in, such as a `.png`, `.svg` or `.pdf`.
        ax: Matplotlib axes to draw on, or several. With too few, the first panels are drawn.
        title, xlabel, ylabel: replace the usual ones, and are never read as mathematics.
    """

    _own_title = ""
    """That which the user gave their axes beforehand."""

    def __init__(
        self,
        path: files.PathLike | None = None,
        ax: Any = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
    ) -> None:
        if path is not None:
            check_format(path)
        for name, words in (("title", title), ("xlabel", xlabel), ("ylabel", ylabel)):
            if not isinstance(words, str | None):
                raise InputError(f"{name} must be text, not {words!r}")
        self.path, self.title, self.xlabel, self.ylabel = path, title, xlabel, ylabel
        self.given: list[Any] = [] if ax is None else np.ravel(np.array(ax, object)).tolist()
        if ax is not None and not (self.given and all(isinstance(a, Axes) for a in self.given)):
            raise InputError(f"ax must be Matplotlib axes, or a list of them, not {ax!r:.100}")
        if title is None and self.given:
            self._own_title = self.given[0].get_title()
        self.figure: Any = None
        self.axes: list[Any] = []

    def panels(
        self, count: int = 1, columns: int = 3, size: tuple[float, float] = (6.4, 4.2)
    ) -> list[Any]:
        if self.given:
            # The axes may lie in a subfigure, whose own `figure` is the whole.
            self.figure, self.axes = self.given[0].figure.figure, self.given[:count]
        else:
            self.figure, self.axes = new_figure(count, columns, size)
        return self.axes

    @contextlib.contextmanager
    def drawing(self, usual_title: str = "") -> Iterator[None]:
        """Afterwards the figure is labelled, and saved or else shown."""
        with default_style():
            yield
            self._label(usual_title)
        if self.path is not None:
            save(self.figure, self.path)
        if self.given and notebook.in_notebook():
            vars(self.figure)["_repr_mimebundle_"] = functools.partial(_shown, self.figure)
        elif self.path is None:
            notebook.show_after_cell(self.figure)

    def _label(self, usual_title: str) -> None:
        first = self.axes[0]
        if len(self.axes) > 1 and not self.given:
            if title := usual_title if self.title is None else self.title:
                self.figure.suptitle(title, parse_math=False)
        elif self.title is not None:
            first.set_title(self.title, parse_math=False)
        elif self._own_title:
            first.title.set_text(self._own_title)
        elif usual_title:
            words = "\n".join(filter(None, [as_text(usual_title), first.get_title()]))
            first.set_title(words, fontsize=11)
        for panel in self.axes:
            if self.xlabel is not None:
                panel.set_xlabel(self.xlabel, parse_math=False)
            if self.ylabel is not None:
                panel.set_ylabel(self.ylabel, parse_math=False)


def _shown(figure: Figure, **_: Any) -> None:
    """The user's figure is being shown as a cell's result, so pyplot must not show it again."""
    notebook.note_shown(figure)
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and "inline" in pyplot.get_backend():
        pyplot.close(figure)


@contextlib.contextmanager
def default_style() -> Iterator[None]:
    """Build a figure inside this. A matplotlibrc may ask for LaTeX, or turn images upside down.

    The user's fonts still serve for any letters that the default one lacks.
    """
    settings: Any = matplotlib.rcParams
    installed = {font.name for font in fontManager.ttflist}
    wanted = [n for kind in settings["font.family"] for n in settings.get(f"font.{kind}", [kind])]
    fonts = dict.fromkeys(["DejaVu Sans", *(name for name in wanted if name in installed)])
    with matplotlib.style.context(["default", {"font.family": [*fonts]}]):
        yield


def new_figure(panels: int = 1, columns: int = 3, size: tuple[float, float] = (6.4, 4.2)) -> Any:
    """A figure and a list of its axes. Call it, and draw on them, inside `default_style`."""
    columns = min(columns, panels)
    rows = -(-panels // columns)
    figure = NotebookFigure((size[0] * columns, size[1] * rows), dpi=110, layout="constrained")
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def as_text(words: str) -> str:
    """Keeps Matplotlib from reading a user's words as mathematics."""
    return words.replace("$", r"\$")


def check_format(path: files.PathLike) -> str:
    suffix = files.as_path(path).suffix.lower().removeprefix(".")
    return checks.choice("picture format", suffix, FigureCanvasBase.get_supported_filetypes())


def save(figure: Figure, path: files.PathLike) -> None:
    kind = check_format(path)
    with default_style(), files.replacing(path, allow_pending=True) as file:
        figure.savefig(file, format=kind)
