"""Plain aligned columns."""

from collections.abc import Iterable, Sequence


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> str:
    """`align` has a < or a > for each column."""
    table = [list(header), *([str(entry) for entry in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(f"{entry:{side}{width}}" for entry, side, width in zip(row, align, widths, strict=True)).rstrip()
        for row in table
    )
