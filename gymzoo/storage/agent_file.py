"""The saved agent: arrays and one versioned JSON header in an `.npz` file."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.inputs import checks, files
from gymzoo.storage import migrations, plain_data

FORMAT, VERSION = "gymzoo-agent", 3
HISTORY = ("longest_episode", "statistics")
SECTIONS = ("args", "kwargs", "settings", "functions", "state", "history", "checkpoint")


def class_name(cls: type) -> str:
    """Ours go by their bare name, which survives a move between modules."""
    ours = vars(cls).get("registered", False)
    return cls.__name__ if ours else f"{cls.__module__}:{cls.__qualname__}"


def write(path: files.PathLike, agent: Any, checkpoint: dict[str, Any] | None = None) -> None:
    agent.check_finite()
    args, kwargs = agent._arguments
    settings = agent.settings if agent.takes_declared_settings else {}
    # A constructor written by hand may use an argument for more than the setting of that name.
    kwargs = {k: v for k, v in kwargs.items() if k not in settings or not agent._trusted}
    sections = {
        "args": list(args),
        "kwargs": {name: value for name, value in kwargs.items() if not callable(value)},
        "settings": {name: value for name, value in settings.items() if not callable(value)},
        "functions": [name for name, value in settings.items() if callable(value)],
        "state": agent.get_state(),
        "history": {name: getattr(agent._history, name) for name in HISTORY},
        "checkpoint": checkpoint,
    }
    arrays: dict[str, Any] = {}
    header = {"format": FORMAT, "version": VERSION, "class": class_name(type(agent))}
    header |= {name: plain_data.encode(value, name, arrays) for name, value in sections.items()}
    with files.replacing(path, allow_pending=True) as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


@dataclass(frozen=True)
class SavedAgent:
    path: files.PathLike
    class_name: str
    args: list[Any]
    kwargs: dict[str, Any]
    settings: dict[str, Any]
    functions: list[str]
    """The settings that were functions, and so could not be saved."""
    state: dict[str, Any]
    history: dict[str, Any]
    checkpoint: dict[str, Any] | None

    def build(self, cls: Any, **unsaved: Any) -> Any:
        with files.damage_reported(self.path):
            for name in sorted({*self.functions} - unsaved.keys()):
                raise InputError(f"its {name} was a function, so give that again: {name}=...")
            kwargs = self.kwargs | unsaved
            agent = cls.__new__(cls, *self.args, **kwargs)
            if agent.takes_declared_settings:
                agent.rebuild(self.args, kwargs, self.settings | unsaved)
            else:
                agent.__init__(*self.args, **kwargs)
            agent.set_state(self.state)
            history = agent._history
            history.longest_episode = checks.count("an episode", self.history["longest_episode"])
            history.statistics = checks.instance("statistics", self.history["statistics"], dict)
            agent.check_finite()
        return agent


def read(path: files.PathLike) -> SavedAgent:
    arrays = files.read_arrays(path)
    if "header" not in arrays:
        raise InputError(f"{path} is not a saved gymzoo agent")
    with files.damage_reported(path):
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != FORMAT:
            raise InputError("it is not a saved gymzoo agent")
        if header["version"] > VERSION:
            raise InputError(
                f"it has format version {header['version']}; upgrade gymzoo to open it"
            )
        sections = {k: plain_data.decode(header[k], arrays) for k in SECTIONS if k in header}
        saved_class = str(header["class"])
        sections = migrations.migrate_sections(sections, header["version"], saved_class)
        return SavedAgent(path, saved_class, *(sections[name] for name in SECTIONS))
