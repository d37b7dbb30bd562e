"""Upgrades a saved agent to the current format, one version at a time."""

from typing import Any

from gymzoo.storage.migrations import version_1, version_2_networks, version_2_tables


def migrate_sections(sections: dict[str, Any], version: int, class_name: str) -> dict[str, Any]:
    """Return the `sections` of a file of format `version` in the current format."""
    if version < 2:
        sections = version_1.migrate_sections(sections)
    if version < 3:
        version_2_tables.migrate_sections(sections, class_name)
        version_2_networks.migrate_sections(sections, class_name)
    return sections
