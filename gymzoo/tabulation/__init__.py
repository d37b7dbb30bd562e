"""`tabulate`: the exact model of a finite environment, found from its own `step`."""
