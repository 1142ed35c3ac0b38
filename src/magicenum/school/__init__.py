"""The steps by which a pupil could fill a grid, in words, and how hard they are."""

from magicenum.model.features import LINEAR

PUPILS_FEATURES = LINEAR | {"power"}
"""A pupil makes no use of powers, but gets far enough without."""
