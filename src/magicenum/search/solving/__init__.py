"""Solving a puzzle as it is printed, and showing how a pupil could."""
