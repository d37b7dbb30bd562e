"""`train`, and the `Run` that it returns."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gymzoo.contract import ownership
from gymzoo.contract.agent import Agent
from gymzoo.display import notebook
from gymzoo.errors import InputError
from gymzoo.inputs import checks
from gymzoo.inputs.files import PathLike
from gymzoo.inspection.layers import Env, VectorEnv
from gymzoo.layouts.names import title_of
from gymzoo.loop.log import BLOCK, KEPT_WHOLE, Log
from gymzoo.plotting.curves import MOST_BINS, Curve, plot_curves
from gymzoo.running.opening import open_session
from gymzoo.running.progress import with_bar
from gymzoo.running.rewards import Mark, RewardCurve, rewards_per_step
from gymzoo.running.session import Bookmark, Session


@dataclass(frozen=True, eq=False)
class Run:
    """Training so far, including every run that this one resumed."""

    returns: np.ndarray = field(repr=False)
    """The undiscounted return of each finished episode, or past 5 million the means of blocks."""
    lengths: np.ndarray = field(repr=False)
    """The number of steps in each of those episodes."""
    steps: int
    """How many were taken in all."""
    episodes: int
    """How many have finished."""
    compiled: bool
    """Whether the environment was compiled into the loop, so that `env.step` was never called."""
    regrets: np.ndarray | None = field(repr=False)
    """For each pull of a bandit, the best arm's mean less the chosen arm's. Otherwise None."""
    _bookmark: Bookmark = field(repr=False)
    _log: Log = field(repr=False)
    _marks: tuple[Mark, ...] = field(default=((0, 0, 0.0),), repr=False)
    """Those of its curve, and last where it stopped."""
    _names: tuple[str, str] = field(default=("", "agent"), repr=False)
    """Of the environment and the agent."""

    @property
    def reward_per_step(self) -> float:
        """Over all of training, the unfinished episode included."""
        _, length, total = self._marks[-1]
        steps = length + int(self.lengths @ self.counts)
        return float(total + self.returns @ self.counts) / steps if steps else math.nan

    @property
    def reward_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Counts of steps, and the reward per step between each and the one before.

        It has a point for each episode or, if none has ended, for each hundredth of the budget.
        """
        if self.episodes:
            return (self.lengths * self.counts).cumsum(), self.returns / self.lengths
        return rewards_per_step(self._marks)

    @property
    def counts(self) -> np.ndarray:
        """How many episodes each entry of `returns`, `lengths` and `regrets` stands for."""
        counts = np.ones(len(self.returns), np.int64)
        counts[KEPT_WHOLE:][: (self.episodes - len(counts)) // (BLOCK - 1)] = BLOCK
        return counts

    @property
    def regret(self) -> float | None:
        return None if self.regrets is None else self._bookmark.counters["regret"]

    @property
    def optimal_share(self) -> float | None:
        """Of a bandit's pulls."""
        if self.regrets is None or not self.episodes:
            return None
        return float(self._bookmark.counters["optimal_episodes"] / self.episodes)

    def plot(
        self,
        path: PathLike | None = None,
        metrics: Sequence[str] | str | None = None,
        *,
        ax: Any = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
    ) -> Any:
        """The learning curve, as a Matplotlib figure. See `gymzoo.plot` for the other arguments.

        Args:
            metrics: "return" or "length"; "regret" too for a bandit; or "reward_per_step" if no
                episode has ended. Past 200 episodes, each point is the mean of several.
        """
        from gymzoo.plotting.charts import Plot

        return plot_curves(Plot(path, ax, title, xlabel, ylabel), self._curves(), metrics)

    def _curves(self) -> list[Curve]:
        if self.episodes:
            counts, firsts = self.counts, np.arange(len(self.returns))
            if len(firsts) > MOST_BINS:
                ends = (self.lengths * counts).cumsum()
                edges = np.linspace(0, ends[-1], MOST_BINS, endpoint=False)
                firsts = np.unique(np.searchsorted(ends, edges, side="right"))

            def sums(values: Any) -> np.ndarray:
                return np.add.reduceat(values * counts, firsts)

            steps = sums(self.lengths).cumsum()
            series = {
                "return": sums(self.returns) / sums(1),
                "length": sums(self.lengths) / sums(1),
            }
            if self.regrets is not None:
                series["regret"] = sums(self.regrets).cumsum()
        else:
            steps, rewards = self.reward_curve
            series = {"reward_per_step": rewards} if len(steps) else {}
        band = np.full((2, len(steps)), np.nan)
        return [Curve(*self._names, name, "steps", steps, y, *band) for name, y in series.items()]

    def _repr_html_(self) -> str:
        recent, facts = (
            self.returns[-100:],
            dict[str, Any](steps=self.steps, episodes=self.episodes),
        )
        if len(recent):
            facts[f"mean of the last {len(recent)} returns"] = float(recent.mean())
        facts |= {"reward per step": self.reward_per_step, "regret": self.regret}
        title = "Run: {1} on {0}".format(*self._names)
        return notebook.facts(title, facts | {"compiled": self.compiled})


def train(
    agent: Agent,
    env: Env | VectorEnv | Callable[[], Env],
    steps: float | None = None,
    episodes: float | None = None,
    *,
    seed: int | None = None,
    resume: Run | None = None,
    copies: int | None = None,
    jobs: int = 1,
    compiled: bool = True,
    progress: bool | None = None,
    callback: Callable[[Run], bool | None] | None = None,
    every: float | None = None,
) -> Run:
    """Train for exactly `steps` more steps or `episodes` more episodes, whichever ends first.

    Args:
        env: an environment, a vector environment, or a function that makes one copy.
        seed: seeds the environment. The agent has a seed of its own.
        resume: an earlier run, to carry on from in mid-episode.
        copies: how many environments to make, where `env` is a function that makes one.
            By default the agent's own `copies`. The budget counts the steps of them all.
        jobs: how many processes to spread those copies over. It pays if they are slow.
        compiled: False always goes through `env.step`. The results are the same.
        progress: whether to show a bar. By default, only on a terminal or in a notebook.
        callback: gets the run so far, and stops training by returning True.
        every: the steps between calls of `callback`. By default, about 20 calls a second.
    """
    if steps is None and episodes is None:
        raise InputError("give train a budget: steps= or episodes=")
    if resume is not None and not isinstance(resume, Run):
        raise InputError(f"resume must be a Run that train returned, not {resume!r}")
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function of the run, not {callback!r}")
    done = (0, 0) if resume is None else (resume.steps, resume.episodes)
    steps = None if steps is None else done[0] + checks.count("steps", steps)
    episodes = None if episodes is None else done[1] + checks.count("episodes", episodes)
    every = None if every is None else checks.count("every", every, low=1)

    marks = () if resume is None else resume._bookmark.others or [resume._bookmark]
    made = [mark.env for mark in marks] if callable(env) else []
    log = _log_after(resume)
    with contextlib.ExitStack() as stack:
        stack.enter_context(ownership.SoleUse(agent))
        stack.enter_context(ownership.SoleUse(getattr(env, "unwrapped", log)))
        session = open_session(
            agent, env, log, copies=copies, jobs=jobs, compiled=compiled, made=made
        )
        stack.callback(session.close)
        session.check_finite()
        session.curve = RewardCurve.over(steps, () if resume is None else resume._marks[:-1])
        if resume is None:
            session.start(seed)
        else:
            session.return_to(resume._bookmark, seed)
        chunks = session.chunks(steps, episodes)
        if callback is not None:
            chunks = _calling_back(session, steps, episodes, callback, every)
        for _ in with_bar(chunks, log, steps, episodes, progress):
            log.summarise()
        session.finish()
        session.check_finite()
        return _run_of(session)


def _calling_back(
    session: Session,
    steps: int | None,
    episodes: int | None,
    callback: Callable[[Run], bool | None],
    every: int | None,
) -> Iterator[None]:
    for _ in session.chunks(steps, episodes, pause_every=every):
        yield
        if every is None or session.log.steps % every == 0:
            run = _run_of(session)
            stop = callback(run)
            session.carry_on(run._bookmark)
            if isinstance(stop, bool | np.bool_) and stop:
                return


def _log_after(run: Run | None) -> Log:
    """Appends to the run's own log unless another run already has."""
    if run is not None and run._log.steps == run.steps and run._log.episodes == run.episodes:
        return run._log
    log = Log()
    if run is not None:
        log.tracks_regret = run.regrets is not None
        log.make_room(len(run.returns))
        log.held, log.drained = len(run.returns), run.episodes - len(run.returns)
        log.regrets[: log.held] = 0 if run.regrets is None else run.regrets
        log.returns[: log.held], log.lengths[: log.held] = run.returns, run.lengths
    return log


def _run_of(session: Session) -> Run:
    log = session.log
    returns, lengths = log.returns[: log.held], log.lengths[: log.held]
    regrets = log.regrets[: log.held] if log.tracks_regret else None
    totals = log.steps, log.episodes, session.compiled
    earlier = () if session.curve is None or log.episodes else session.curve.marks
    marks = *earlier, session.mark()
    names = title_of(session.env.unwrapped), type(session.agent).__name__
    return Run(returns, lengths, *totals, regrets, session.bookmark(), log, marks, names)
