"""Runs the benchmarks named, or all of them: python benchmarks/run.py [NAME ...]"""

import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent

if __name__ == "__main__":
    every = sorted(path.stem.removeprefix("bench_") for path in FOLDER.glob("bench_*.py"))
    # Forcing OpenBLAS's kernel slows matrix products, for us and the peers alike.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    environment |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    for name in sys.argv[1:] or every:
        if name not in every:
            sys.exit(f"unknown benchmark {name!r}; choose from {', '.join(every)}")
        print(name, flush=True)
        subprocess.run([sys.executable, FOLDER / f"bench_{name}.py"], env=environment, check=True)
