"""Measured figures as text."""

import math


def with_error(value: float, error: float) -> str:
    """`1.7753e19 ± 0.0021e19`: two digits of the error, and the value to match."""
    if not error:
        return f"{value:,.0f}" if value < 1e15 else f"{value:.4e}"
    decimals = 1 - math.floor(math.log10(error))
    if max(value, error) < 1e7:
        return " ± ".join(f"{round(figure, decimals):,.{max(0, decimals)}f}" for figure in (value, error))
    exponent = math.floor(math.log10(max(value, error)))
    return " ± ".join(f"{figure / 10.0**exponent:.{decimals + exponent}f}e{exponent}" for figure in (value, error))


def rough_count(count: float) -> str:
    return f"{count:,.0f}" if count < 1e7 else f"{count:.2e}".replace("e+0", "e").replace("e+", "e")


def rough_seconds(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}" if seconds * scale < 100 else f"{rough_count(seconds * scale)} {unit}"
