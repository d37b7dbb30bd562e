"""Draw a published figure anew, and print its numbers beside the reference values."""

import argparse
import logging
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from gymzoo.experiments.figures import FIGURES
from gymzoo.inputs import checks
from gymzoo.scripts.cli import run_command
from gymzoo.scripts.options import Parser
from gymzoo.scripts.report import Report


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = Parser("reproduce", __doc__)
    parser.epilog = f"The figures: {', '.join(FIGURES)}."
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a figure, or all; with none, they are listed")
    add("--out", default="figures", help="the folder for the pictures [figures]")
    add("--format", choices=("png", "svg"), default="png", help="of the pictures [png]")
    parser.add_json()
    options = parser.read(arguments)
    for name in options.names:
        checks.choice("figure", name, [*FIGURES, "all"])
    return options


def run(options: argparse.Namespace) -> Report:
    import joblib

    from gymzoo.experiments import tables
    from gymzoo.experiments.comparing.dispatch import workers
    from gymzoo.experiments.figures.page import reproduce, title_of

    if not options.names:
        titles = {name: title_of(name) for name in FIGURES}
        return Report(tables.aligned([*titles.items()]), {"figures": titles})
    Path(options.out).mkdir(parents=True, exist_ok=True)
    logging.getLogger("gymzoo").setLevel(logging.WARNING)  # each figure states its own settings
    figures, verdicts = {}, []
    names = FIGURES if "all" in options.names else options.names
    paths = {name: Path(options.out, f"{name}.{options.format}") for name in names}
    # A figure to each core, so that compiling is shared out too. One figure gets them all.
    parallel = workers(min(len(paths), joblib.cpu_count()), "generator")
    pages = parallel(joblib.delayed(reproduce)(*named) for named in paths.items())
    for (lines, found), (name, path) in zip(pages, paths.items()):
        print(*lines, f"Saved {path}", "", sep="\n", flush=True)
        rows = [check._asdict() for check in found]
        rows = [row if math.isfinite(row["measured"]) else row | {"measured": None} for row in rows]
        figures[name] = {"picture": str(path), "checks": rows}
        verdicts += [check.agrees for check in found]
    summary = f"{sum(verdicts)} of {len(verdicts)} numbers agree with their references."
    return Report([summary], {"figures": figures, "failed": verdicts.count(False)})


if __name__ == "__main__":
    sys.exit(run_command("reproduce", sys.argv[1:]))
