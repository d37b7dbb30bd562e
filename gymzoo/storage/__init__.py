"""Files of arrays and JSON. Nothing here uses pickle."""
