"""A filter on another engine: search a wider problem, and keep the squares that pass."""
