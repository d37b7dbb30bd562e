"""What the benchmarks share: timing side by side, and printing a figure beside its target."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GYMZOO = str(Path(sys.executable).with_name("gymzoo"))


def pin(cores):
    """Where the system allows it."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, range(cores))


def best_seconds(jobs, rounds=5, clock=time.process_time):
    """The best time of each job. They take turns, so that a busy machine slows them alike."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(rounds):
        for name, job in jobs.items():
            started = clock()
            job()
            best[name] = min(best[name], clock() - started)
    return best


def best_rates(jobs, rounds=5):
    """Each job is (function of a step count, that count). Returns steps per CPU second."""
    for job, _ in jobs.values():
        job(2000)  # compiles
    calls = {name: lambda job=job, n=n: job(int(n)) for name, (job, n) in jobs.items()}
    return {name: jobs[name][1] / s for name, s in best_seconds(calls, rounds).items()}


def whole_process(*words, **variables):
    """Wall seconds and peak megabytes of a command, run in a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        child = subprocess.Popen(
            words,
            cwd=folder,
            env=os.environ | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0, words
        return time.perf_counter() - started, usage.ru_maxrss / 1000


def rate(value):
    return f"{value / 1e6:.1f}M/s" if value >= 1e6 else f"{value / 1e3:.1f}k/s"


def show(label, value, at_least=None, at_most=None, note=""):
    verdict = ""
    if at_least is not None or at_most is not None:
        met = value >= at_least if at_most is None else value <= at_most
        target = f">= {at_least:g}" if at_most is None else f"<= {at_most:g}"
        verdict = f"{'ok' if met else 'SHORT'} ({target})"
    print(f"  {label:62} {value:10.4g}  {verdict:18} {note}", flush=True)
