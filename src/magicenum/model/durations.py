"""Forecasts of time, in words."""

DAY = 86_400


def rough_duration(seconds: float) -> str:
    """Two digits and a unit, such as "17 years"."""
    units = (("years", 365.25 * DAY), ("days", DAY), ("hours", 3600), ("minutes", 60))
    unit, length = next((unit for unit in units if seconds >= 2 * unit[1]), ("seconds", 1))
    amount = float(f"{seconds / length:.2g}")
    return f"{amount:,g} {unit.removesuffix('s' * (amount == 1))}" if amount < 1e6 else f"{amount:.1e} {unit}"
