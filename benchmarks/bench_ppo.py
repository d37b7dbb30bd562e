"""PPO and recurrent PPO against rejax, Stable-Baselines3 and sb3-contrib, on one core.

Set PEER_PYTHON to a Python that has gymzoo, rejax, gymnax==0.0.9 and sb3-contrib. Name peers to run
only against those.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

from measure import pin, rate, show, whole_process

SCRIPT = str(Path(__file__).with_name("ppo_runs.py").resolve())


def words(library, *arguments):
    python = (
        sys.executable if library == "gymzoo" else os.environ.get("PEER_PYTHON", sys.executable)
    )
    return [python, SCRIPT, library, *map(str, arguments)]


def step_rate(library, setting, env_id):
    return float(subprocess.check_output(words(library, setting, "rate", env_id, 0)))


def seconds_to_solve(library):
    runs = (words(library, "quick", "solve", "CartPole-v1", seed) for seed in range(3))
    return statistics.median(whole_process(*run)[0] for run in runs)


if __name__ == "__main__":
    pin(1)
    for setting, env_id, peer, target in (
        ("classic", "gymzoo/CartPole-v0", "rejax", 2.4),
        ("quick", "gymzoo/CartPole-v0", "rejax", 1.5),
        ("quick", "gymzoo:gymzoo/TMaze-v0", "jax", 1.5),
        ("classic", "CartPole-v1", "sb3", 20),
        ("quick", "gymzoo:gymzoo/TMaze-v0", "sb3", 50),
    ):
        if peer not in (sys.argv[1:] or [peer]):
            continue
        ours, theirs = (step_rate(library, setting, env_id) for library in ("gymzoo", peer))
        note = f"{rate(ours)} and {rate(theirs)}"
        show(
            f"{env_id.rpartition(':')[2]}, {setting} settings / {peer}",
            ours / theirs,
            target,
            note=note,
        )
    ours = seconds_to_solve("gymzoo")
    for peer in sorted({"rejax", "sb3"} & {*(sys.argv[1:] or ("rejax", "sb3"))}):
        theirs = seconds_to_solve(peer)
        note = f"{ours:.1f} s and {theirs:.1f} s"
        show(f"process start to 475 on CartPole-v1: {peer} / ours", theirs / ours, 4, note=note)
