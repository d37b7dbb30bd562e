"""Our environments. `import gymzoo` registers them as `gymzoo/Name-v0`."""
