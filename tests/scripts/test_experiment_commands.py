import re
import sys

import numpy as np
import pytest
from helpers import ROOT, command, command_json
from PIL import Image

import gymzoo
from gymzoo.experiments.curves import read_curves, read_evaluations
from gymzoo.experiments.figures import FIGURES
from gymzoo.experiments.figures.page import Page, recipe_of
from gymzoo.experiments.tables import read_csv

CLIFF = ("--env", "CliffWalking-v1", "--seeds", "3", "--episodes", "20")
TAXI = ("train", "q-learning", "Taxi-v4")
EXPERIMENT = """
env = "CliffWalking-v1"
seeds = 3
episodes = 20

[settings]
alpha = 0.5

[[agents]]
agent = "sarsa"
grid.epsilon = [0.1, "linear(1,0,100)"]

[[agents]]
agent = "q-learning"
gamma = 1
"""


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("text", [EXPERIMENT, "\ufeff\r\n" + EXPERIMENT.replace("\n", "\r\n")])
def test_a_file_says_what_flags_say(tmp_path, capsys, text):
    (tmp_path / "cliff.toml").write_bytes(text.encode())
    command_json(capsys, "compare", "cliff.toml", "--out", "file")
    flags = ["--alpha", "0.5", "--grid", "sarsa.epsilon=0.1,linear(1,0,100)"]
    flags += ["--set", "q-learning.gamma=1", "--out", "flags"]
    command_json(capsys, "compare", "sarsa", "q-learning", *CLIFF, *flags)
    rows = read_csv("flags/results.csv")
    assert rows == read_csv("file/results.csv") and len(rows) == 9
    direct = gymzoo.compare("q-learning", CLIFF[1], seeds=3, episodes=20, alpha=0.5, gamma=1)
    expected = direct["q-learning"].scores["mean_return"].tolist()
    assert [float(row["mean_return"]) for row in rows[6:]] == expected


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        ('agents = "sarsa"\nenv = "stranger:Taxi-v4"', "stranger:Taxi-v4"),
        ('agents = "stranger:Sarsa"\nenv = "Taxi-v4"', "stranger:Sarsa"),
        ('agents = "sarsa"\nenv = {id = "Taxi-v4", register = "stranger:go"}', "stranger:go"),
        ('agents = "sarsa"\nenv = {id = "Taxi-v4", wrappers = ["stranger.W"]}', "stranger.W"),
    ],
)
def test_a_file_imports_only_what_the_user_names(tmp_path, capsys, monkeypatch, entry, name):
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    (tmp_path / "stranger.py").write_text(
        "from gymzoo.agents import Sarsa\nfrom gymnasium import Wrapper as W\ngo = list"
    )
    (tmp_path / "a.toml").write_text(f"seeds = 1\nsteps = 5\n{entry}")
    status, _, err = command(capsys, "compare", "a.toml")
    assert status == 2 and f"--trust {name}" in err and "stranger" not in sys.modules
    command_json(capsys, "compare", "a.toml", "--trust", name, "--jobs", "1")
    del sys.modules["stranger"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds = ", "line 3"),
        ("sedes = 3", "did you mean 'seeds'"),
        ("alpha = 0.1", "[settings]"),
        ("cluster = 'x'", "unknown entry"),
        ("seeds = 'many'", "seeds must be"),
        ("grid = 3", "grid must be"),
        ("[settings]\nseed = 3", "seed"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, capsys, text, message):
    (tmp_path / "a.toml").write_text(f"agents = 'sarsa'\nenv = 'Taxi-v4'\n{text}\n")
    status, _, err = command(capsys, "compare", "a.toml")
    assert status == 2 and message in err and err.count("\n") == 1


def test_labels_stay_text_and_plot_redraws_them(tmp_path, capsys):
    labels = ["=1+1", r"_$\oops$"]
    agents = dict.fromkeys(labels, "sarsa")
    result = gymzoo.compare(agents, CLIFF[1], seeds=3, episodes=20, out="a", picture="svg")
    assert ",'=1+1," in (tmp_path / "a/results.csv").read_text()
    sheet = tmp_path / "a/curves.csv"
    sheet.write_bytes(b"\xef\xbb\xbf\r\n" + sheet.read_bytes().replace(b"\n", b"\r\n\r\n"))
    for read, made in zip(read_curves("a"), result.curves, strict=True):
        assert read.agent == made.agent and np.array_equal(read.low, made.low)
    command_json(capsys, *TAXI, "--steps", "3000", "--out", "b")
    command_json(capsys, "plot", "a", "b", "--out", "both.svg", "--metric", "return")
    drawn = (tmp_path / "both.svg").read_text()
    assert all(words in drawn for words in ("=1+1", "oops", "q-learning", "Taxi-v4"))
    for words in (["nowhere"], ["a", "--metric", "speed"], ["a", "--out", "a.doc"]):
        assert command(capsys, "plot", *words)[0] == 2


def test_a_runs_curve_holds_the_means_of_its_episodes(capsys):
    command_json(
        capsys, "train", "epsilon-greedy", "gymzoo/Bandit-v0", "--steps", "102400", "--out", "a"
    )
    returns = np.loadtxt("a/episodes.csv", delimiter=",", skiprows=1)[:, 2]
    assert read_curves("a")[0].mean == pytest.approx(returns.reshape(200, 512).mean(axis=1))
    assert np.asarray(Image.open("a/curve.png")).std() > 0


def test_periodic_evaluation_changes_nothing_and_resumes(tmp_path, capsys):
    every = ("--eval-every", "1000")
    command_json(capsys, *TAXI, "--steps", "4000", "--out", "never", "--eval-every", "0")
    last = command_json(capsys, *TAXI, "--steps", "4000", "--out", "whole", *every)
    command_json(capsys, *TAXI, "--steps", "2500", "--out", "parts", *every)
    command_json(capsys, "train", "--resume", "parts", "--steps", "4000", *every)
    assert read_csv("never/episodes.csv") == read_csv("whole/episodes.csv")
    assert read_csv("parts/evaluations.csv") == read_csv("whole/evaluations.csv")
    rows = read_evaluations(tmp_path / "whole")
    assert [row["steps"] for row in rows] == [1000, 2000, 3000, 4000]
    assert rows[-1]["exact"] == last["exact"] and not read_evaluations(tmp_path / "never")


def test_tensorboard_reads_the_logs(tmp_path, capsys):
    pytest.importorskip("tensorboardX")
    reader = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    command_json(capsys, *TAXI, "--steps", "20000", "--tensorboard", "--out", "a")
    events = reader.EventAccumulator("a/tensorboard").Reload()
    logged = [(event.step, event.value) for event in events.Scalars("evaluation/return")]
    rows = read_evaluations(tmp_path / "a")
    assert np.allclose(logged, [(row["steps"], row["mean"]) for row in rows]) and len(rows) == 2
    assert events.Scalars("train/return")[-1].step == 20000


def test_a_missing_extra_is_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboardX", None)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "gymzoo[tensorboard]" in command(capsys, *TAXI, "--tensorboard")[2]
    assert "gymzoo[cluster]" in command(capsys, "compare", "sarsa", *CLIFF, "--cluster", "x")[2]
    assert not (tmp_path / "runs").exists()


def test_reproduce_draws_and_checks(capsys):
    report = command_json(capsys, "reproduce", "gambler")["figures"]["gambler"]
    assert all(check["agrees"] for check in report["checks"]) and len(report["checks"]) > 5
    assert np.asarray(Image.open(report["picture"])).std() > 0
    assert "did you mean 'gambler'" in command(capsys, "reproduce", "gamblr")[2]


def test_a_number_that_differs_is_marked():
    page = Page("title")
    page.near("near", 1.2, 1, 0.1)
    page.sampled("sampled", [1.0] * 32, 0, 0.9, 32)  # four standard errors are 0.9
    page.above("above", np.nan, 0)
    assert ["DIFFERS" in line for line in page.lines()[2:]] == [True] * 3


def test_the_gallery_shows_every_figure():
    shown = re.findall(r"\(images/figures/([\w-]+)\.png\)", (ROOT / "docs/figures.md").read_text())
    assert shown == [*FIGURES] and all(callable(recipe_of(name)) for name in shown)
    assert all((ROOT / f"docs/images/figures/{name}.png").stat().st_size < 60_000 for name in shown)
