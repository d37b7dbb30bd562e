"""Play an environment from the keyboard, and see your score beside the optimum."""

import argparse
import contextlib
import statistics
import sys
from collections.abc import Sequence

from gymzoo.scripts.cli import run_command
from gymzoo.scripts.options import Parser, env_recipe, parse_value
from gymzoo.scripts.report import Report
from gymzoo.viewer.playing import play


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = Parser("play", __doc__)
    parser.add_argument("env", help="a Gymnasium id, or module:Id")
    parser.add_argument("--episodes", type=parse_value, help="stop after this many")
    parser.add_argument("--seed", type=parse_value, help="for the environment")
    parser.add_env_options()
    return parser.read(arguments)


def run(options: argparse.Namespace) -> Report:
    with contextlib.closing(env_recipe(options.env, options).make(rendering=True)) as env:
        played = play(env, options.episodes, seed=options.seed)
    lines = [f"Episodes played: {len(played.returns):,}"]
    if played.returns:
        lines[0] += f", with a mean return of {statistics.fmean(played.returns):.4g}"
    if played.unfinished is not None:
        lines.append(f"You left an episode part-way, with a return of {played.unfinished:.4g}")
    if played.optimum is not None:
        lines.append(f"The {played.optimum_name} is {played.optimum:.4g} an episode, on average")
    return Report(lines)


if __name__ == "__main__":
    sys.exit(run_command("play", sys.argv[1:]))
