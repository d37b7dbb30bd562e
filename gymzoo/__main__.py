"""`python -m gymzoo` is the `gymzoo` command."""

from gymzoo.scripts.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
