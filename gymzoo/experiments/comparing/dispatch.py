"""Shares runs out: to this process, to joblib's workers, or to a Dask cluster."""

import collections
import itertools
import logging
import os
import pickle
import sys
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gymzoo.errors import InputError
from gymzoo.experiments.comparing.inputs import Inputs
from gymzoo.experiments.comparing.plan import Cell
from gymzoo.experiments.comparing.runner import Batch, Failure, Runner
from gymzoo.experiments.comparing.setting import Mismatch, Setting, pickled, process_state
from gymzoo.experiments.comparing.tally import row_type
from gymzoo.running.workers import follow

BATCH_SECONDS = 0.1
"""Short runs travel together, and a kill loses no more of them than this."""
WORTH_WORKERS = 2.5
"""The seconds of work that repay starting other processes."""
CONNECT_SECONDS = 10

_worker = threading.local()


@dataclass(frozen=True)
class Task:
    name: str
    """Of the cell, unique to this comparison."""
    cell: Cell
    seeds: list[int]


class Backlog:
    """The runs still to do, handed out in batches sized by how long that cell's runs take."""

    def __init__(self, seeds: dict[Cell, list[int]], keep: Callable[[Cell, Batch], None]) -> None:
        self.cells = {uuid.uuid4().hex: cell for cell in seeds}
        self.waiting = {name: collections.deque(seeds[cell]) for name, cell in self.cells.items()}
        self.lent: dict[tuple[str, int], Task] = {}
        self.mismatch: Mismatch | None = None
        """Why a worker sent its task back. None is handed out until that is mended."""
        self._seconds: dict[str, float] = {}
        self._sizes: dict[str, int] = {}
        self._keep = keep

    def __len__(self) -> int:
        return sum(map(len, self.waiting.values()))

    def tasks(self) -> Iterator[Task]:
        for name, waiting in self.waiting.items():
            while waiting and self.mismatch is None:
                size = min(self._sizes.get(name, 1), len(waiting))
                task = Task(name, self.cells[name], [waiting.popleft() for _ in range(size)])
                self.lent[name, task.seeds[0]] = task
                yield task

    def accept(self, name: str, first: int, batch: Batch | Mismatch) -> bool:
        """False if the batch stopped short. Its other seeds then wait again."""
        if isinstance(batch, Mismatch):
            self.waiting[name].extendleft(reversed(self.lent.pop((name, first)).seeds))
            self.mismatch = batch
            return False
        task, tried = self.lent.pop((name, first)), len(batch.seeds) + len(batch.failures)
        self._keep(task.cell, batch)
        self.waiting[name].extendleft(reversed(task.seeds[tried:]))
        if tried and batch.seconds:
            if name in self._sizes:  # the first run's time is mostly loading
                self._seconds[name] = batch.seconds / tried
            self._sizes[name] = max(1, min(16 * tried, int(BATCH_SECONDS * tried / batch.seconds)))
        return tried == len(task.seeds)

    def lose(self, task: Task) -> None:
        failures = [Failure(seed, "its worker process died", "no traceback") for seed in task.seeds]
        batch = Batch([], np.zeros(0, row_type(task.cell.protocol)), failures)
        self.accept(task.name, task.seeds[0], batch)

    def mended(self, setting: Setting) -> Setting:
        mismatch, self.mismatch = self.mismatch, None
        return setting if mismatch is None else setting.mended(mismatch)

    def seconds_left(self) -> float:
        typical = float(np.median([*self._seconds.values()] or [0.0]))
        return sum(len(seeds) * self._seconds.get(k, typical) for k, seeds in self.waiting.items())


def run_here(backlog: Backlog, only_if_brief: bool = False) -> None:
    runner = None
    try:
        for task in backlog.tasks():
            if runner is None or runner.cell is not task.cell:
                if runner is not None:
                    runner.close()
                runner = Runner(task.cell)
            brief = only_if_brief and len(backlog) > 0
            batch = runner.run(task.seeds, 2 * BATCH_SECONDS if brief else np.inf)
            whole = backlog.accept(task.name, task.seeds[0], batch)
            if brief and (not whole or backlog.seconds_left() > WORTH_WORKERS):
                return
    finally:
        if runner is not None:
            runner.close()


def workers(jobs: int, return_as: str, state: str = "") -> Any:
    """A `joblib.Parallel` whose processes print to standard error, and end when this one does.

    The processes of an earlier call are used again only if `state` is the same.
    """
    import joblib

    # joblib replaces a worker that compiling has made large, and nothing is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    start = {"initializer": _start_worker, "initargs": (os.getpid(), state)}
    return joblib.Parallel(jobs, "loky", return_as, batch_size=1, max_nbytes=None, **start)


def _start_worker(parent: int, state: str) -> None:
    follow(parent)


def run_on_cores(backlog: Backlog, inputs: Inputs, jobs: int) -> None:
    import joblib

    for cell in backlog.cells.values():
        pickled(cell)  # fails here, if it must, and not with tasks under way
    setting = Setting.of(inputs, sys.path)
    state = process_state(inputs.needs())

    def run(tasks: Any) -> None:
        parallel = workers(jobs, "generator_unordered", state)
        for outcome in parallel(joblib.delayed(_Call(task, setting))() for task in tasks):
            backlog.accept(*outcome)

    while len(backlog):
        try:
            run(backlog.tasks())
        except BrokenExecutor:  # one run took the pool down with it; try each suspect alone
            suspects, backlog.lent = list(backlog.lent.values()), {}
            for task in (Task(t.name, t.cell, [seed]) for t in suspects for seed in t.seeds):
                backlog.lent[task.name, task.seeds[0]] = task
                try:
                    run([task])
                except BrokenExecutor:
                    backlog.lose(task)
        setting = backlog.mended(setting)


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a cluster needs: pip install 'gymzoo[cluster]'") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def run_on_cluster(backlog: Backlog, inputs: Inputs, client: Any) -> None:
    here = str(Path.cwd())
    try:
        setting = Setting.of(inputs, [here] if here in sys.path or "" in sys.path else [])
        while len(backlog):
            _send_to_cluster(backlog, setting, client)
            setting = backlog.mended(setting)
    except Mismatch as mismatch:
        raise InputError(
            f"on a worker of the cluster, {mismatch}; give the workers what this process has "
            "and restart them, or reload a module that you have edited"
        ) from None


def _send_to_cluster(backlog: Backlog, setting: Setting, client: Any) -> None:
    """The scheduler gives a dead worker's tasks to another."""
    from concurrent.futures import CancelledError

    from distributed import KilledWorker, as_completed

    sent: dict[Any, Task] = {}
    tasks, arriving = backlog.tasks(), as_completed(loop=client.loop)

    def send() -> None:
        room = 2 * max(1, sum(client.nthreads().values())) - len(sent)
        for task in itertools.islice(tasks, max(0, room)):
            future = client.submit(_Call(task, setting), key=f"gymzoo-{uuid.uuid4().hex}")
            sent[future] = task
            arriving.add(future)

    if not client.nthreads():
        logging.getLogger("gymzoo").warning("Waiting for a worker to join the cluster.")
    send()
    for future in arriving:
        task = sent.pop(future)
        try:
            backlog.accept(*future.result())
        except KilledWorker:
            backlog.lose(task)
        except CancelledError:
            raise InputError("the cluster has gone; the same command carries on") from None
        send()


class _Call:
    """Opaque to Dask, which would search plain arguments for tasks of its own.

    The cell stays pickled until the worker has the modules that it names.
    """

    def __init__(self, task: Task, setting: Setting) -> None:
        self.name, self.seeds = task.name, task.seeds
        self.setting, self.cell = setting, pickled(task.cell)

    def __call__(self) -> tuple[str, int, Batch | Mismatch]:
        try:
            self.setting.adopt()
        except Mismatch as mismatch:
            return self.name, self.seeds[0], mismatch
        if getattr(_worker, "name", None) != (self.name, self.setting.token):
            if hasattr(_worker, "runner"):
                _worker.runner.close()
            _worker.runner = Runner(pickle.loads(self.cell))
            _worker.name = self.name, self.setting.token
        return self.name, self.seeds[0], _worker.runner.run(self.seeds)
