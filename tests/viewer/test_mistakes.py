"""What a command says when the user's own code or settings are at fault."""

import sys

import gymnasium as gym
import matplotlib
import pytest
from helpers import command

OWN = """import gymnasium as gym
def fail(*_):
    {mistake}
class Env(gym.Env):
    def __init__(self, render_mode=None):
        fail()
class Wrapper(gym.Wrapper):
    __init__ = fail
gym.registry["Own-v0"] = gym.envs.registration.EnvSpec("Own-v0", Env)
"""
ROUTES = [
    ["own_code.parts:Own-v0"],
    ["own_code.broken:Own-v0"],
    ["Taxi-v4", "--wrap", "own_code.parts.Wrapper"],
    ["Taxi-v4", "--wrap", "own_code.broken.Wrapper"],
    ["Taxi-v4", "--register", "own_code.parts:fail"],
]


@pytest.mark.parametrize("words", ROUTES)
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("assert False", "AssertionError"),
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("len(3)", "TypeError: object of type 'int' has no len()"),
        ("import absent_module", "No module named 'absent_module'"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("gym.make('Absent-v0')", "`Absent` doesn't exist"),
        ("1 +", "SyntaxError: invalid syntax"),
    ],
)
def test_a_mistake_gets_its_cause_and_place(words, mistake, cause, tmp_path, monkeypatch, capsys):
    (package := tmp_path / "own_code").mkdir()
    (package / "__init__.py").touch()
    (package / "parts.py").write_text(OWN.format(mistake=mistake))
    (package / "broken.py").write_text("from own_code.parts import fail\nfail()")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        status, _, err = command(capsys, "play", *words)
    finally:
        gym.registry.pop("Own-v0", None)
        for name in ("own_code", "own_code.parts"):
            sys.modules.pop(name, None)
    assert status == 2 and cause in err and "parts.py, line 3)" in err and err.count("\n") == 1


def test_a_matplotlibrc_changes_no_figure(tmp_path, capsys):
    (maze := tmp_path / "a_$b$ 5%.txt").write_text("S.#\n#.G\n")
    settings = {"text.usetex": True, "text.parse_math": False, "image.origin": "lower"}
    settings |= {"savefig.dpi": 10**5, "text.color": "white", "font.family": "No Such Font"}
    pictures = []
    for rc in ({}, settings):
        with matplotlib.rc_context(rc):
            assert command(capsys, "solve", maze, "--plot", tmp_path / "v.png")[0] == 0
            assert matplotlib.rcParams["text.usetex"] == bool(rc)
        pictures.append((tmp_path / "v.png").read_bytes())
    assert pictures[0] == pictures[1]


def test_a_matplotlibrc_stops_no_command(tmp_path, capsys):
    run = tmp_path / "run"
    with matplotlib.rc_context({"text.usetex": True, "text.latex.preamble": r"\undefined"}):
        for words in (
            ("train", "q-learning", "FrozenLake-v1", "--steps", 100, "--out", run),
            ("plot", run),
            ("reproduce", "gridworld", "--out", tmp_path),
        ):
            assert command(capsys, *words)[0] == 0
