"""Run folders, and checks that span agents and environments."""
