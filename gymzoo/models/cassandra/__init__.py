"""Cassandra's `.pomdp` text format."""
