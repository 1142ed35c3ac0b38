"""The fields of a request, each checked against the page's own limits."""

from typing import Any

import magicenum as me

MAX_CELL_LENGTH = 40


class Form:
    def __init__(self, fields: Any) -> None:
        if not isinstance(fields, dict):
            raise me.InputError("A request must be a JSON object.")
        self.fields = fields

    def text(self, name: str, longest: int = MAX_CELL_LENGTH) -> str | None:
        """None if it is empty."""
        return _text(self.fields.get(name, ""), f"The {name}", longest)

    def whole(self, name: str, least: int, most: int, default: int | None = None) -> int:
        if (text := self.text(name)) is None and default is not None:
            return default
        try:
            number = int((text or "").replace("−", "-"))
        except ValueError:
            number = None
        if number is None or not least <= number <= most:
            raise me.InputError(f"The {name} must be a whole number from {least:,} to {most:,}.")
        return number

    def grid(self, largest: int) -> list[list[str | None]]:
        rows = self.fields.get("grid")
        is_square = isinstance(rows, list) and all(isinstance(row, list) and len(row) == len(rows) for row in rows)
        if not (rows and is_square and len(rows) <= largest):
            raise me.InputError(f"The grid must be a square of up to {largest} rows.")
        return [[_text(cell, "A cell", MAX_CELL_LENGTH) for cell in row] for row in rows]


def _text(value: Any, what: str, longest: int) -> str | None:
    text = str(value) if type(value) is int else value
    if not isinstance(text, str) or len(text) > longest:
        raise me.InputError(f"{what} must be text of up to {longest:,} characters.")
    return text.encode(errors="replace").decode() if text.strip() else None
