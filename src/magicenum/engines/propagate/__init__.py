"""Filling in the blanks of a grid, by a search that chooses its order as it goes."""
