"""Searching by magic series, the sets of values that a line can hold."""
