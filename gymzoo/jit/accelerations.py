"""The shortcuts that lean on Numba's internals. Each checks itself, and the rest work without it.

Set GYMZOO_PLAIN_NUMBA=1 to turn them all off.
"""

import functools
import importlib
import logging
import os
from typing import Any

logger = logging.getLogger("gymzoo")

NAMES = ("arrays", "generators", "pipeline")
"""Those that all compiled code uses. Networks also use "blas", which is slow to load."""


@functools.cache
def load(name: str) -> Any:
    """That module of this package, or None unless it finds all as it expects."""
    if os.environ.get("GYMZOO_PLAIN_NUMBA", "0") != "0":
        return None
    try:
        module = importlib.import_module(f"gymzoo.jit.{name}")
        if module.works():
            return module
    except (ImportError, AttributeError, LookupError, TypeError):
        logger.debug("Cannot load the %s acceleration", name, exc_info=True)
    logger.info("This version of Numba or NumPy rules out the %s acceleration.", name)
    return None


def in_use() -> list[str]:
    return [name for name in NAMES if load(name)]
