"""MiniZinc's .dzn and Essence's .param: the part of their grammars that gives numbers, matrices and functions."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from magicenum.formats.read.rows import SUM_NAME, Event, LineError, Remark, Row, Table, counted, set_apart
from magicenum.formats.read.source import TextLines
from magicenum.formats.read.triples import are_clues_of_order_3
from magicenum.model.errors import quoted

MAX_CHARACTERS = 2_000_000

_GRAMMAR = r"""
    start: (NAME "=" value ";"?)* | ("language" /[^\n]+/)? (("letting" NAME (DOMAIN "=" | "be" | "=")) value)+
    ?value: cell | list | matrix | array | function
    list: "[" _some{value} (";" INDICES)? "]"
    matrix: "[|" (row "|")* row "|]"
    row: cell ("," cell)* ","?
    array: /array[12]d\b/ "(" (RANGE ",")+ (list | matrix) ")"
    function: "function" "(" _some{mapping} ")"
    mapping: "(" cell "," cell ")" "-->" cell
    !cell: INTEGER | "_" | "<>"
    _some{each}: (each ("," each)* ","?)?
    NAME: /[A-Za-z]\w*/
    INTEGER: /-?[0-9]{1,100}(?![0-9.])/
    RANGE: /\w+ *\.\. *\w+|[A-Za-z]\w*/
    INDICES: /int *\([^()]*\)/
    DOMAIN: /:[^=]*/
    %ignore /\s+|[%$][^\n]*|\/\*(?s:.*?)\*\//
"""
_COMMENTS = r"(?:\s++|[%$][^\n]*+|/\*(?s:.*?)\*/)*+"
_SURELY = re.compile(
    rf"{_COMMENTS}(?:language +essence|letting \w+ (?:be|:|=)|\w+\s*=(?s:.*?)(?:\[\||array[12]d))", re.IGNORECASE
)
_PERHAPS = re.compile(rf"{_COMMENTS}(?=\w+\s*=)(?s:.*?)(?<![^\s;])\w+\s*=[^=\[;\n]+;")  # Or MATLAB, or C.


class _Named(NamedTuple):
    name: str
    value: Any
    line: int


def is_model(start: str) -> bool:
    """Statements that may as well be MATLAB's or C's are a model's if they are short and the grammar takes them."""
    if _SURELY.match(start, 0, 1 << 16):
        return True
    with suppress(LineError):
        return len(start) < 1 << 16 and bool(_PERHAPS.match(start)) and bool(_statements(start, 1))
    return False


def model_items(lines: TextLines, first_line: int, first: str) -> Iterator[Event]:
    """What the text holds as far as its end, or the rule that MiniZinc prints after each solution."""
    texts, size = [], 0
    for line, text in chain([(first_line, first)], lines.within_brackets()):
        if text.strip() in ("-" * 10, "=" * 10):
            break
        texts.append(text)
        if (size := size + len(text) + 1) > MAX_CHARACTERS:
            raise LineError(line, f"a .dzn or .param file may have up to {MAX_CHARACTERS:,} characters")
    return _items(_statements("\n".join(texts), first_line))


def _statements(text: str, first_line: int) -> list[_Named]:
    from lark import UnexpectedInput

    try:
        parts = [part for part in _parser().parse(text).children if getattr(part, "type", "NAME") == "NAME"]
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return [_Named(str(name), _value(tree), first_line + name.line - 1) for name, tree in pairs]
    except RecursionError:
        raise LineError(first_line, "its brackets are nested too deeply") from None
    except UnexpectedInput as error:
        rest = text[max(error.pos_in_stream or 0, 0) :].partition("\n")[0].strip()
        fault = "only whole numbers, lists, matrices without indices and functions are"
        raise LineError(first_line + max(error.line, 1) - 1, f"{quoted(rest)} is not read; {fault}") from None


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")


def _value(tree: Any) -> Any:
    """A number, None for a blank, or nested lists of them."""
    if tree.data == "cell":
        return int(tree.children[0]) if tree.children[0].type == "INTEGER" else None
    members = [_value(child) for child in tree.children if hasattr(child, "data")]
    return members[0] if tree.data == "array" else members


def _items(values: list[_Named]) -> Iterator[Event]:
    numbers = {name: value for name, value, _ in values if type(value) is int}
    orders = [value for name, value in numbers.items() if name.lower() in ("n", "order", "size")]
    sums = [value for name, value in numbers.items() if re.fullmatch(f"(?i){SUM_NAME}|s", name)]
    arrays = [each for each in values if isinstance(each.value, list)]
    lengths = {len(each.value) for each in arrays}
    others = [value for value in numbers.values() if value not in {*orders, *sums, *lengths}]
    order, line = orders[0] if orders else None, values[0].line if values else 1
    yield Remark(line, sums, order, others=others)
    are_flat = [not any(isinstance(member, list) for member in each.value) for each in arrays]
    if order and are_flat == [True] * 3 and lengths != {order**2}:
        arrays = [arrays[0]._replace(value=_zipped(arrays))]
    for each in arrays or ([_Named("", [], line)] if order else []):
        yield from set_apart(_table(each.value, each.line, order))


def _zipped(arrays: list[_Named]) -> list[list[Any]]:
    """Lists of rows, columns and values: in that order, unless their names begin with those letters."""
    by_initial = {each.name[0].lower(): each for each in arrays}
    lists = [each.value for each in (map(by_initial.__getitem__, "rcv") if by_initial.keys() == {*"rcv"} else arrays)]
    if len(set(map(len, lists))) > 1:
        sizes = ", ".join(f"{each.name} has {counted(len(each.value), 'number')}" for each in arrays)
        raise LineError(arrays[0].line, f"the lists of clues differ in length: {sizes}")
    return list(map(list, zip(*lists, strict=True)))


def _table(value: list[Any], line: int, order: int | None) -> Table:
    """A grid's rows; or clues, under CSPLib's heading."""
    is_nested = [isinstance(member, list) for member in value]
    if any(is_nested) and (not all(is_nested) or any(isinstance(cell, list) for row in value for cell in row)):
        raise LineError(line, "an array must be a list of numbers, or of rows of numbers")
    if value and not any(is_nested):
        width = 3 if order and len(value) != order**2 and len(value) % 3 == 0 else math.isqrt(len(value))
        value = [value[start : start + width] for start in range(0, len(value), width)]
    rows = [Row(line, cells) for cells in value]
    are_triples = order and all(len(row.cells) == 3 for row in rows)
    are_clues = are_triples and (order != 3 or len(rows) != 3 or are_clues_of_order_3(rows))
    return [Row(line, [order, len(rows)]), *rows] if are_clues else rows
