"""Searching by magic series, the sets of values that a line can hold."""

from magicenum.search.series.engine import SeriesEngine, refusal

__all__ = ["SeriesEngine", "refusal"]
