"""The ways of showing an environment, each with the overlays that suit it."""
