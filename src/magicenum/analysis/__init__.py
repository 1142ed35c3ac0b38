"""Checking and classifying given squares. Everything here works on whole (k, n, n) arrays, exactly."""
