"""Writing files that a reader has open, where Windows denies replacing them."""

import os
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import command_json

import gymzoo
from gymzoo.errors import InputError
from gymzoo.inputs import files


@pytest.fixture
def open_names(monkeypatch):
    """Return a set of file names. An existing file with such a name behaves as if it were open."""
    names = set()

    def deny_if_open(function):
        def call_checked(*paths):
            if Path(paths[-1]).name in names and Path(paths[-1]).exists():
                raise PermissionError(13, "Access is denied", str(paths[-1]))
            return function(*paths)

        return call_checked

    monkeypatch.setattr(os, "replace", deny_if_open(os.replace))
    monkeypatch.setattr(files, "RETRY_DELAYS", (0.001, 0.002))
    return names


def write_text(path, text, **options):
    with files.replacing(path, **options) as file:
        file.write(text.encode())


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


def test_a_brief_reader_only_delays_the_write(open_names, tmp_path, monkeypatch):
    path = tmp_path / "data.txt"
    write_text(path, "old")
    open_names.add(path.name)
    monkeypatch.setattr(time, "sleep", lambda delay: delay > 0.001 and open_names.clear())
    write_text(path, "new")
    assert path.read_text() == "new"
    assert list_names(tmp_path) == [path.name]


def test_a_file_that_stays_open_is_named_and_left_unchanged(open_names, tmp_path):
    path = tmp_path / "data.txt"
    write_text(path, "old")
    open_names.add(path.name)
    with pytest.raises(InputError, match=r"data\.txt.*close any program"):
        write_text(path, "new")
    assert path.read_text() == "old"
    assert list_names(tmp_path) == [path.name]


def test_pending_content_is_read_until_the_file_is_written_again(open_names, tmp_path):
    path = tmp_path / "data.txt"
    write_text(path, "old")
    open_names.add(path.name)
    write_text(path, "pending", allow_pending=True)
    assert files.read_text(path, 100) == "pending"

    path.write_text("edited")
    os.utime(path, (time.time() + 1,) * 2)
    assert files.read_text(path, 100) == "edited"

    open_names.clear()
    write_text(path, "new", allow_pending=True)
    assert list_names(tmp_path) == [path.name]


def test_a_pending_file_that_is_a_link_is_ignored(tmp_path):
    write_text(tmp_path / "data.txt", "own")
    write_text(tmp_path / "other.txt", "other")
    (tmp_path / "data.txt.pending").symlink_to(tmp_path / "other.txt")
    assert files.read_text(tmp_path / "data.txt", 100) == "own"


def test_a_run_continues_and_resumes_while_its_outputs_are_open(open_names, tmp_path, capsys):
    arguments = ["train", "sarsa", "Taxi-v4", "--eval-every", 1000, "--checkpoint-seconds", 0]
    command_json(capsys, *arguments, "--steps", 6000, "--out", tmp_path / "unbroken")
    open_names.update(["agent.npz", "best.npz", "evaluations.csv", "curve.png"])
    command_json(capsys, *arguments, "--steps", 3000, "--out", tmp_path / "resumed")
    assert gymzoo.load(tmp_path / "resumed" / "agent.npz").steps == 3000

    open_names.clear()
    resume_arguments = ["--resume", tmp_path / "resumed", "--eval-every", 1000, "--steps", 6000]
    command_json(capsys, "train", *resume_arguments)
    expected, actual = tmp_path / "unbroken", tmp_path / "resumed"
    assert np.array_equal(*(gymzoo.load(each / "agent.npz").q for each in (expected, actual)))
    for name in ("episodes.csv", "evaluations.csv"):
        assert (actual / name).read_text() == (expected / name).read_text()
