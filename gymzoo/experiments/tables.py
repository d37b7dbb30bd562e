"""Tidy CSV files, and tables for a terminal or for pandas."""

import csv
import importlib
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

from gymzoo.errors import InputError
from gymzoo.inputs import files

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
MAX_CHARACTERS = 2**28


def write_csv(path: files.PathLike, rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> None:
    with files.replacing(path, allow_pending=True) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(name, math.nan)) for name in columns] for row in rows)
        text.detach()


def read_csv(path: files.PathLike) -> list[dict[str, str]]:
    lines = io.StringIO(files.read_text(path, MAX_CHARACTERS).strip())
    rows = csv.DictReader(lines, restval="")
    return [
        {name: cell.removeprefix("'") for name, cell in row.items() if name}
        for row in rows
        if any(row.values())
    ]


def data_frame(rows: Iterable[dict[str, Any]]) -> Any:
    try:
        pandas = importlib.import_module("pandas")
    except ImportError:
        raise InputError("this table needs pandas: pip install pandas") from None
    return pandas.DataFrame([*rows])


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _cell(value: Any) -> Any:
    if isinstance(value, str):  # a spreadsheet would run it as a formula
        return "'" + value if value.startswith(FORMULA_STARTS) else value
    return "NaN" if value != value else value
