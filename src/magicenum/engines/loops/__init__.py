"""Nested loops over the free cells, compiled or read from a table."""
