"""PPO on a slow environment, with one process and with two."""

import time

import gymnasium as gym
import highway_env  # noqa: F401
from measure import pin, show

import gymzoo

COPIES, ROLLOUT, SECONDS = 4, 32, 20


def make():
    return gym.make("highway-fast-v0")


def rate_of(jobs):
    """Steps a second after the first update, and the seconds until then."""
    agent = gymzoo.make_agent("ppo", make(), copies=COPIES, rollout=ROLLOUT, seed=0)
    started, marks = time.perf_counter(), []

    def note(run):
        marks.append((time.perf_counter(), run.steps))
        return marks[-1][0] - marks[0][0] > SECONDS

    gymzoo.train(agent, make, 1e6, seed=0, jobs=jobs, callback=note, every=COPIES * ROLLOUT)
    (first, before), (last, after) = marks[0], marks[-1]
    return (after - before) / (last - first), first - started


if __name__ == "__main__":
    pin(2)
    (one, one_ready), (two, two_ready) = rate_of(1), rate_of(2)
    note = (
        f"{two:.0f}/s and {one:.0f}/s; first update after {two_ready:.0f} s and {one_ready:.0f} s"
    )
    show("ppo, highway-fast-v0: two jobs / one", two / one, 1.7, note=note)
