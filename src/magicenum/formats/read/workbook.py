"""Spreadsheets (.xlsx, .ods and .xls), by the calamine library."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from magicenum.formats.numerals import numeral_of_float
from magicenum.formats.read.cells import row_of
from magicenum.formats.read.headings import STATED_SUM, heading_of, is_title
from magicenum.formats.read.rows import Item, Row
from magicenum.model.errors import InputError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_BYTES = 100_000_000
MAX_CELLS = 5_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*(?<!/)>')
_NO_VALUE = re.compile(  # A SUM is a total, which is not missed.
    rb' t="e"|value-type="error"|<c (?![^<>]* t="str")[^<>]*><f>(?!SUM\()[^<>]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def sheets(file: IO[bytes], blank: str | None) -> Iterator[tuple[str, Iterator[Item]]]:
    """The name and the rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(_vetted(file))
        for each in book.sheets_metadata:
            if each.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
                _require_modest(*(edge + 1 for edge in sheet.end or (0, 0)))
                table = sheet.to_python(skip_empty_area=False)
                yield each.name, (_item(cells, line, blank) for line, cells in enumerate(table, 1))
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise InputError("it is not a spreadsheet, or is damaged or has a password; save the squares as CSV.") from None


def _vetted(file: IO[bytes]) -> IO[bytes]:
    """Calamine ends the process if far-apart cells exhaust the memory, and gives a failed formula as an empty cell."""
    data = io.BytesIO(file.read(MAX_BYTES + 1))
    parts = zipfile.ZipFile(data).infolist() if zipfile.is_zipfile(data) else []
    if max(len(data.getbuffer()), sum(part.file_size for part in parts)) > MAX_BYTES:
        raise InputError(f"a spreadsheet may hold up to {MAX_BYTES // 10**6} MB, unpacked; save the squares as CSV.")
    for part in (part for part in parts if re.search(r"sheets/[^/]+\.xml$|^content\.xml$", part.filename)):
        xml = zipfile.ZipFile(data).read(part)
        if _NO_VALUE.search(xml):
            raise InputError("one of its formulas gives an error, or was saved without its value.")
        places = _FILLED_CELL.findall(xml)
        letters = max((column for column, _ in places), key=lambda column: (len(column), column), default=b"")
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
        _require_modest(max((int(row) for _, row in places), default=0), width)
    data.seek(0)
    return data


def _require_modest(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(f"a sheet may reach over {MAX_CELLS:,} cells, but one has {height:,} rows of {width:,}.")


def _item(cells: list[Any], line: int, blank: str | None) -> Item:
    if any(isinstance(cell, float) and abs(cell) > 10**15 for cell in cells):
        raise InputError(f"a number in row {line:,} has more than the 15 digits that a spreadsheet keeps.")
    fields = [str(numeral_of_float(cell) if isinstance(cell, float) else cell).strip() for cell in cells]
    row = row_of(fields, line, blank)
    # A float needs none of the doubts about 1.234 that its text would raise.
    row = Row(
        line,
        [numeral_of_float(a) if isinstance(a, float) and a % 1 else b for a, b in zip(cells, row.cells, strict=True)],
    )
    text = "\t".join(filter(None, fields))
    if not (is_title(text) or STATED_SUM.match(text)):
        return row
    return row._replace(otherwise=[heading_of(text)]) if max(map(len, fields)) == 1 else heading_of(text)
