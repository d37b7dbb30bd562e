"""Reads a comparison from a TOML file, which can run no code that the user has not named."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gymzoo.errors import InputError, unknown
from gymzoo.experiments import trust
from gymzoo.experiments.comparing.plan import recipe_of
from gymzoo.experiments.env_recipe import EnvRecipe
from gymzoo.inputs import checks, files

MOST_CHARACTERS = 2**20
KEYS = (
    *("agents", "env", "settings", "grid", "env_args", "seeds", "seed", "steps", "episodes"),
    *("new_instances", "curve_bins", "checkpoints", "exact", "eval_episodes", "by", "rescore"),
)


def read_experiment(path: files.PathLike, trusted: Collection[str] = ()) -> dict[str, Any]:
    """The file's entries, with `agents` and `env` as lists of tables.

    Args:
        trusted: the user's own agents, environments and wrappers that it may import.
    """
    text = files.read_text(path, MOST_CHARACTERS)
    with files.damage_reported(path):
        content = tomllib.loads(text)
        for key in content:
            if key not in KEYS:
                error = unknown("entry", key, KEYS)
                hint = "" if "did you mean" in str(error) else "; an agent's go under [settings]"
                raise InputError(f"{error}{hint}")
        for key in ("settings", "grid", "env_args"):
            checks.instance(key, content.setdefault(key, {}), dict)
        content["agents"] = _tables(content.get("agents", []), "agent")
        content["env"] = _tables(content.get("env", []), "id")
        for table in content["agents"]:
            if ":" in (name := table["agent"]) and name not in trusted:
                raise InputError(
                    f"{name} would import other code; if you trust it, add --trust {name}"
                )
        for table in content["env"]:
            _check_trusted(recipe_of(table["id"], content["env_args"] | table), trusted)
        for table in (*content["env"], content["env_args"]):
            if isinstance(table.get("path"), str):  # beside the file, wherever that is run from
                table["path"] = str(Path(path).parent / table["path"])
    return content


def _check_trusted(recipe: EnvRecipe, trusted: Collection[str]) -> None:
    recipe.arguments.pop("id")
    recipe.arguments.pop("label", None)
    if code := trust.code_in(recipe, trusted):
        flags = " ".join(f"--trust {name}" for _, name in code)
        raise InputError(
            f"making {recipe.id} would import or call other code; if you trust it, add {flags}"
        )
    # A plain word, such as a mode's name, is no path and no module's attribute.
    texts = [text for text in trust.texts_in(recipe, trusted) if not re.fullmatch(r"[\w -]*", text)]
    if texts and recipe.id not in trusted:
        raise InputError(
            f"{recipe.id} could take {texts[0]!r} for a module or a file; "
            f"if you trust that, add --trust {recipe.id}"
        )


def _tables(given: Any, key: str) -> list[dict[str, Any]]:
    entries = given if isinstance(given, list) else [given]
    tables = [entry if isinstance(entry, dict) else {key: entry} for entry in entries]
    for table in tables:
        checks.instance(key, table[key], str)
    return tables
