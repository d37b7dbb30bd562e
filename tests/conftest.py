import functools
import os

import pytest

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["MPLBACKEND"] = "agg"
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")  # even in code that is trusted to need none

from gymzoo.jit import parts  # which also registers the environments


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path_factory, monkeypatch):
    """What a test trusts must not reach the user's own notes, or another test."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))


@pytest.fixture
def by_hand(monkeypatch):
    """Run as plain Python, so that a few updates do not wait for the compiler."""
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    # What is looked up meanwhile must not stand in for machine code in later tests.
    monkeypatch.setattr(parts, "_entries_for", functools.cache(lambda _: parts.new_entries()))
