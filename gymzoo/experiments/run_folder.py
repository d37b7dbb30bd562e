"""A run on disk: `run.json`, `episodes.csv`, and `agent.npz`, which is also the checkpoint."""

import contextlib
import dataclasses
import importlib.metadata
import itertools
import json
import os
import platform
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gymzoo.agents.registry import rebuild
from gymzoo.contract.agent import Agent
from gymzoo.errors import InputError
from gymzoo.experiments import env_state, tables, trust
from gymzoo.experiments.env_recipe import EnvRecipe
from gymzoo.inputs import checks, files
from gymzoo.inspection import trials
from gymzoo.inspection.layers import Env
from gymzoo.inspection.tables import is_known
from gymzoo.loop.log import BLOCK, KEPT_WHOLE, block_means
from gymzoo.running.rewards import RewardCurve, rewards_per_step
from gymzoo.running.session import Bookmark, Session
from gymzoo.scoring.evaluation import Score, evaluate
from gymzoo.scoring.problem import scored_model
from gymzoo.simulation.mirrors import mirror_of
from gymzoo.storage import agent_file

FORMAT, VERSION = "gymzoo-run", 1
CSV_HEADER = b"episode,steps,return,length\n"
LOCK = ".gymzoo-lock"
OUTPUTS = (
    "run.json",
    "agent.npz",
    "best.npz",
    "episodes.csv",
    "evaluations.csv",
    "rewards.csv",
    "curve.png",
)
OF_A_COMPARISON = ("experiment.json", "runs.sqlite", "curves.csv")
PACKAGES = ("gymzoo", "gymnasium", "numpy", "numba")


@dataclass(frozen=True)
class Record:
    """What `run.json` says."""

    agent: str
    settings: dict[str, Any]
    env: EnvRecipe
    seed: int
    steps: int | None
    episodes: int | None
    """These two are the budget."""
    fingerprint: str | None
    """Of the environment's model, to notice if the recipe later makes another problem."""
    constants: dict[str, str] | None = None
    """Of its attributes, for the same purpose. None in the folders of version 0.1."""
    project: str = dataclasses.field(default_factory=trust.working_folder_digest)

    @property
    def code(self) -> list[Any]:
        """All that could make opening the run import or call something."""
        recipe = {k: v for k, v in dataclasses.asdict(self.env).items() if k != "tabulate"}
        return [self.project, self.agent, recipe]

    def unrecorded(self) -> "Record":
        """For scoring during training, which must not replace the videos of that training."""
        wrappers = [text for text in self.env.wrappers if "RecordVideo" not in text]
        return dataclasses.replace(self, env=dataclasses.replace(self.env, wrappers=wrappers))


class ChangedProblemError(InputError):
    """The recipe does not make the environment that the run was trained on."""


@dataclass(frozen=True)
class OpenRun:
    record: Record
    agent: Agent
    env: Env
    make_env: Callable[[], Env]
    checkpoint: dict[str, Any]

    @property
    def steps(self) -> int:
        return int(self.checkpoint.get("counters", {}).get("steps", 0))

    @property
    def is_best(self) -> bool:
        return "score" in self.checkpoint

    def describe(self) -> str:
        which = ", at its best" * self.is_best
        return f"{self.record.agent} on {self.record.env.id}{which}, after {self.steps:,} steps"

    def evaluate(self, episodes: float | None, seed: int | None = None, **options: Any) -> Score:
        """Every command scores a run by this, so that they all agree."""
        # The episodes that picked the best would flatter it, so it gets others.
        usual = self.record.seed + (2 if self.is_best else 1)
        seed = usual if seed is None else checks.count("seed", seed)
        if episodes is None:  # fewer for a search, whose every step is slow
            episodes = 10 if self.agent.deliberates and self.agent.needs_model else 100
        with trials.seeded(seed, self.env):
            return evaluate(self.agent, self.env, episodes, seed=seed, **options)


@dataclass(frozen=True)
class Permissions:
    """What the user has said, on opening a folder."""

    agent: str | None = None
    env: str | None = None
    others: Sequence[str] = ()
    """These three name code that the folder may use."""
    trust: bool = False
    changes: bool = False
    """Whether the environment may differ from the one trained on."""


class RunFolder:
    def __init__(self, path: files.PathLike) -> None:
        self.path = Path(path)
        self.agent_path = self.path / "agent.npz"
        self.best_path = self.path / "best.npz"
        self.record_path = self.path / "run.json"
        self.episodes_path = self.path / "episodes.csv"
        self.rewards_path = self.path / "rewards.csv"
        """The learning curve, only while no episode has ended."""
        self.tracker: env_state.Tracker | None = None
        """Of the environment that is being trained on."""

    def exists(self) -> bool:
        return any(p.exists() for p in (self.agent_path, self.record_path, self.episodes_path))

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps a second process from training into this folder."""
        import filelock

        self.path.mkdir(parents=True, exist_ok=True)
        files.require_inside(self.path, [LOCK])
        lock = filelock.FileLock(self.path / LOCK, timeout=0)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"another process is training into {self.path}") from None
        try:
            for draft in self.path.glob(files.DRAFTS):  # left by a kill
                draft.unlink()
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows keeps it until the release
                (self.path / LOCK).unlink()
            lock.release()

    def check_free(self, record: Record, overwrite: bool, tensorboard: bool) -> None:
        """Refuses a folder in which a new run would replace what it should not."""
        names = [*OUTPUTS, *["tensorboard"] * tensorboard]
        if _reads_a_file(record.env):
            copy = self.path / _problem_name(record)
            names += [copy.name] * (copy.resolve() != Path(record.env.arguments["path"]).resolve())
        if any((self.path / name).exists() for name in OF_A_COMPARISON):
            raise InputError(f"{self.path} holds a comparison; use another --out")
        try:
            self.read_record()
        except InputError:
            if taken := [name for name in names if os.path.lexists(self.path / name)]:
                raise InputError(
                    f"{self.path} is no run folder, and training would replace its "
                    f"{' and '.join(taken)}; use another --out"
                ) from None
            return
        logged = self.episodes_path.exists() and self.episodes_path.stat().st_size > len(CSV_HEADER)
        if (self.agent_path.exists() or logged) and not overwrite:
            resume = f"--resume {self.path}, " * self.agent_path.exists()
            raise InputError(
                f"{self.path} already holds a run; use {resume}another --out, or --overwrite"
            )

    def create(self, record: Record) -> Record:
        """Start afresh. A file that defines the problem is copied in, so that it can move."""
        self.best_path.unlink(missing_ok=True)
        self.agent_path.unlink(missing_ok=True)
        if _reads_a_file(record.env):
            source, name = Path(record.env.arguments["path"]), _problem_name(record)
            record = _with_path(record, name)
        self.write_record(record)
        if _reads_a_file(record.env):
            with source.open("rb") as original, files.replacing(self.path / name) as copy:
                shutil.copyfileobj(original, copy)
        with files.replacing(self.episodes_path) as log:
            log.write(CSV_HEADER)
        trust.remember(record.code)
        return record

    def write_record(self, record: Record) -> None:
        versions = {name: importlib.metadata.version(name) for name in PACKAGES}
        content = {"format": FORMAT, "version": VERSION, **dataclasses.asdict(record)}
        content["versions"] = versions | {"python": platform.python_version()}
        with files.replacing(self.record_path) as file:
            file.write(json.dumps(content, indent=2, default=str).encode() + b"\n")

    def read_record(self) -> Record:
        if not self.record_path.exists():
            raise InputError(f"{self.path} is not a run folder: it has no run.json")
        files.require_inside(self.path, OUTPUTS)
        with files.damage_reported(self.record_path):
            content = {"constants": None, "project": ""} | json.loads(
                files.read_text(self.record_path, 2**26)
            )
            if content["format"] != FORMAT or content["version"] > VERSION:
                raise InputError(f"it is not a gymzoo run of format version {VERSION} or earlier")
            values = {field.name: content[field.name] for field in dataclasses.fields(Record)}
            for name in ("seed", "steps", "episodes"):
                values[name] = None if values[name] is None else checks.count(name, values[name])
            values["env"] = EnvRecipe(**values["env"])
            return Record(**values)

    def read_best(self) -> tuple[agent_file.SavedAgent, float]:
        """With the score that it was chosen by."""
        if not self.best_path.exists():
            raise InputError(
                f"{self.path} has no best checkpoint, which only periodic evaluations keep; "
                "leave out --best, or train on with --resume, more --steps and --eval-every"
            )
        saved = agent_file.read(self.best_path)
        with files.damage_reported(self.best_path):
            if "score" not in (checkpoint := saved.checkpoint or {}):
                raise InputError("it is not a best checkpoint that gymzoo train kept")
            return saved, float(checkpoint["score"])

    def open(
        self, permissions: Permissions, rendering: bool = False, best: bool = False
    ) -> OpenRun:
        record = self.read_record()
        if not (best or self.agent_path.exists()):
            raise InputError(f"{self.path} holds no saved agent; start the run again")
        with files.damage_reported(self.record_path):
            own_agent = self._vet(record, permissions)
        saved = self.read_best()[0] if best else agent_file.read(self.agent_path)
        agent, checkpoint = rebuild(saved, own_agent), saved.checkpoint or {}
        if not agent._history.longest_episode and record.constants is None:
            agent._history.longest_episode = self._longest_episode()
        run = self.rebuild(record, agent, checkpoint, check=not permissions.changes)
        if rendering:  # checked without, because loading images changes its attributes
            run.env.close()
            run = self.rebuild(record, agent, checkpoint, check=False, rendering=True)
        return run

    def rebuild(
        self,
        record: Record,
        agent: Agent,
        checkpoint: dict[str, Any],
        check: bool,
        rendering: bool = False,
    ) -> OpenRun:
        """With the environment as training left it."""
        env = self.make_env(record, rendering)
        if check:
            _check_same_problem(record, env)
        self.tracker = self.tracker or env_state.Tracker(env)
        with files.damage_reported(self.best_path if "score" in checkpoint else self.agent_path):
            env_state.restore(checkpoint.get("environment", {}), env)
            if checkpoint.get("snapshot") is not None and (mirror := mirror_of(env)) is not None:
                mirror.restore(checkpoint["snapshot"])
            behaviour = checkpoint.get("behaviour") if check else None
        if behaviour and not env_state.behaves_as(behaviour, env, agent._history.statistics):
            raise _changed(record, "the same actions now have other outcomes")

        def another() -> Env:
            return self.rebuild(record, agent, checkpoint, check=False).env

        return OpenRun(record, agent, env, another, checkpoint)

    def make_env(self, record: Record, rendering: bool = False) -> Env:
        if _reads_a_file(record.env):
            name = Path(str(record.env.arguments["path"])).name
            files.require_inside(self.path, [name])
            record = _with_path(record, str(self.path / name))
        with trials.seeded(record.seed):
            return record.env.make(rendering, literal=record.constants is None)

    def _vet(self, record: Record, permissions: Permissions) -> str | None:
        """A stranger's folder may use only what the user has named. Returns the agent's class."""
        if permissions.env not in (None, record.env.id):
            raise InputError(f"this run was made on {record.env.id}, not {permissions.env}")
        if permissions.trust:
            trust.remember(record.code)
        home, is_own = trust.home_of(record.code), ":" in record.agent
        if home is not None or permissions.trust:
            # The user's own modules are where they were, unless that folder has moved.
            folder = home if home is not None and Path(home).is_dir() else str(Path.cwd())
            sys.path += [folder] * (folder not in sys.path)
            return permissions.agent or (record.agent if is_own else None)
        named = [*permissions.others, permissions.env or ""]
        code = [("--agent", record.agent)] * (is_own and permissions.agent is None)
        if code := code + trust.code_in(record.env, named):
            flags = " ".join(f"{flag} {name}" for flag, name in code)
            raise InputError(
                f"{self.path} is someone else's run, and would import or call other code. "
                f"If you trust it, add --trust, or name that code with {flags}"
            )
        if texts := trust.texts_in(record.env, named):
            raise InputError(
                f"{self.path} is someone else's run, and its environment could take {texts!r:.200} "
                "for modules or files. If you trust its run.json, add --trust"
            )
        return permissions.agent

    def _longest_episode(self) -> int:
        with contextlib.suppress(OSError, ValueError), self.episodes_path.open("rb") as file:
            return max(
                (int(row.rpartition(b",")[2]) for row in file if row[:1].isdigit()), default=0
            )
        return 0

    def log_episodes(self, session: Session) -> None:
        """Past `KEPT_WHOLE` episodes a row holds a block's means, so a part of a block waits."""
        log = session.log
        whole = min(log.held, max(0, KEPT_WHOLE - log.drained))
        count = whole + (log.held - whole) // BLOCK * BLOCK
        if not count:
            return
        ends = log.lengths[: log.held].cumsum()
        ends += log.steps - session.unfinished_steps() - ends[-1]
        lasts, first = np.r_[:whole, whole + BLOCK - 1 : count : BLOCK], log.drained + 1
        returns, lengths = (
            np.append(column[:whole], block_means(column[whole:])) for column in log.drain(count)
        )
        columns = first + lasts, ends[lasts], returns, lengths.round().astype(np.int64)
        rows = zip(*(column.tolist() for column in columns))
        with self.episodes_path.open("a", newline="") as file:
            file.write("".join(["%d,%d,%r,%d\n" % row for row in rows]))  # noqa: UP031

    def checkpoint(self, session: Session, last: bool = False) -> dict[str, Any]:
        """One atomic write holds the agent, the environment and how much of the log belongs."""
        self.log_episodes(session)
        with self.episodes_path.open("ab") as file:
            os.fsync(file.fileno())
        bookmark, log = session.bookmark(), session.log
        checkpoint: dict[str, Any] = {
            "counters": bookmark.counters,
            "snapshot": bookmark.snapshot,
            "copies": [(each.counters, each.snapshot) for each in bookmark.others],
            "episodes": log.drained,
            "unlogged": [log.returns[: log.held], log.lengths[: log.held]],
            "environment": self.env_state(),
            "logged_bytes": self.episodes_path.stat().st_size,
            "marks": [] if session.curve is None or log.episodes else session.curve.marks,
        }
        self._log_rewards(session, checkpoint["marks"])
        agent_file.write(self.agent_path, session.agent, checkpoint)
        if last and session.mirror is None:  # this plays the environment, so it cannot come sooner
            statistics = session.agent._history.statistics
            checkpoint["behaviour"] = env_state.behaviour_of(session.env, statistics)
            agent_file.write(self.agent_path, session.agent, checkpoint)
        return checkpoint

    def _log_rewards(self, session: Session, marks: list[Any]) -> None:
        if not marks:
            with contextlib.suppress(PermissionError):  # open in a reader; retried next time
                self.rewards_path.unlink(missing_ok=True)
            return
        names = ("steps", "reward_per_step")
        points = zip(*(column.tolist() for column in rewards_per_step([*marks, session.mark()])))
        tables.write_csv(self.rewards_path, [dict(zip(names, point)) for point in points], names)

    def env_state(self) -> dict[str, Any]:
        return {} if self.tracker is None else self.tracker.state()

    def resume(self, session: Session, run: OpenRun) -> None:
        """Return to the checkpoint, and drop the rows logged after it: they will be run again."""
        with files.damage_reported(self.agent_path):
            saved = run.checkpoint
            others = tuple(Bookmark(*each) for each in saved["copies"])
            bookmark = Bookmark(saved["counters"], saved["snapshot"], others=others)
            session.log.drained = checks.count("episodes", saved["episodes"])
            session.log.take_back(*saved.get("unlogged", ([], [])))
            marks = [(int(n), int(m), float(total)) for n, m, total in saved.get("marks", [])]
            session.curve = RewardCurve((), marks)
            logged = checks.count("logged_bytes", saved["logged_bytes"])
            # A new episode, if one is needed, must not repeat the first.
            session.return_to(bookmark, seed=run.record.seed + bookmark.counters["steps"])
        if self.episodes_path.stat().st_nlink > 1:  # the other name may lie outside the folder
            with self.episodes_path.open("rb") as old, files.replacing(self.episodes_path) as new:
                shutil.copyfileobj(old, new)
        with self.episodes_path.open("r+b") as file:
            file.truncate(self._end_of_rows(file, session.log.drained, logged))

    def _end_of_rows(self, file: Any, rows: int, expected: int) -> int:
        """Where the checkpoint's last row ends, even if an editor has changed the line ends."""
        file.seek(max(0, expected - 200))
        tail = file.read(min(expected, 200))
        if tail.endswith(b"\n") and tail.splitlines()[-1].startswith(b"%d," % rows):
            return expected
        file.seek(0)
        for line in iter(file.readline, b""):
            if rows == 0 or (line.startswith(b"%d," % rows) and line.endswith(b"\n")):
                return int(file.tell())
        raise InputError(f"{self.episodes_path} no longer holds the {rows:,} episodes logged")


def unused_folder(name: str) -> Path:
    name = re.sub(r"[^\w.-]+", "-", name)
    paths = (Path("runs", name if n == 1 else f"{name}-{n}") for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


def fingerprint(env: Env) -> str | None:
    model = scored_model(env)
    return None if model is None else model.fingerprint


def constants(env: Env) -> dict[str, str]:
    """Where we have no model, its attributes tell one problem from another."""
    known = is_known(env.unwrapped) and mirror_of(env) is not None
    return {} if known else env_state.constants_of(env)


def _check_same_problem(record: Record, env: Env) -> None:
    if record.fingerprint is not None and fingerprint(env) != record.fingerprint:
        raise _changed(record, "its model differs")
    for name, digest in constants(env).items() if record.constants else ():
        if (record.constants or {}).get(name, digest) != digest:
            raise _changed(record, f"{name} differs")


def _changed(record: Record, how: str) -> ChangedProblemError:
    return ChangedProblemError(
        f"{record.env.id} is now another problem than the one trained on: {how}. Fix a random "
        "map by the environment's arguments, or add --allow-changes to use it as it is now"
    )


def _problem_name(record: Record) -> str:
    return f"problem{Path(record.env.arguments['path']).suffix}"


def _reads_a_file(recipe: EnvRecipe) -> bool:
    return "gymzoo/" in recipe.id and recipe.arguments.get("path") is not None


def _with_path(record: Record, path: str) -> Record:
    recipe = dataclasses.replace(record.env, arguments=record.env.arguments | {"path": path})
    return dataclasses.replace(record, env=recipe)
