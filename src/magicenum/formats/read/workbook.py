"""Spreadsheets (.xlsx, .ods and .xls), by the calamine library."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any
from xml.etree import ElementTree

from magicenum.formats.numerals import numeral_of_float
from magicenum.formats.read.asides import row_or_remark
from magicenum.formats.read.cells import row_of
from magicenum.formats.read.rows import Event, Row
from magicenum.formats.read.text import plain
from magicenum.model.errors import InputError, quoted

MAX_BYTES = 100_000_000
MAX_CELLS = 5_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*(?<!/)>')


def sheets(file: IO[bytes], blank: str | None) -> Iterator[tuple[str, Iterator[Event]]]:
    """The name and the rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(data := _vetted(file))
        unfinished = dict(_formulas_without_values(zipfile.ZipFile(data))) if zipfile.is_zipfile(data) else {}
        for each in book.sheets_metadata:
            if each.visible == SheetVisibleEnum.Visible:
                if each.name in unfinished:
                    fault = "was saved without being worked out; open the file in a spreadsheet, and save it again"
                    raise InputError(f"in sheet {quoted(each.name)}, the formula {unfinished[each.name]} {fault}.")
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
                _require_modest(*(edge + 1 for edge in sheet.end or (0, 0)))
                table: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                yield each.name, (_item(cells, line, blank) for line, cells in enumerate(table, 1))
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, KeyError, SyntaxError):
        raise InputError("it is not a spreadsheet, or is damaged or has a password; save the squares as CSV.") from None


def _vetted(file: IO[bytes]) -> IO[bytes]:
    """Calamine ends the process if far-apart cells exhaust the memory."""
    data = io.BytesIO(file.read(MAX_BYTES + 1))
    parts = zipfile.ZipFile(data).infolist() if zipfile.is_zipfile(data) else []
    if max(len(data.getbuffer()), sum(part.file_size for part in parts)) > MAX_BYTES:
        raise InputError(f"a spreadsheet may hold up to {MAX_BYTES // 10**6} MB, unpacked; save the squares as CSV.")
    for part in (part for part in parts if re.search(r"sheets/[^/]+\.xml$", part.filename)):
        places = _FILLED_CELL.findall(zipfile.ZipFile(data).read(part))
        letters = max((column for column, _ in places), key=lambda column: (len(column), column), default=b"")
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
        _require_modest(max((int(row) for _, row in places), default=0), width)
    data.seek(0)
    return data


def _formulas_without_values(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Each with its sheet. Programs that only write workbooks save no value, or 0 and a call to work them all out."""

    def parsed(name: str, sign: bytes = b"") -> ElementTree.Element:
        xml = archive.read(name) if name in archive.namelist() else b""
        return ElementTree.fromstring(xml if xml and re.search(sign, xml) else "<none/>")

    def marks(element: ElementTree.Element) -> dict[str, str]:
        return {name.rpartition("}")[2]: value for name, value in element.items()}

    for table in parsed("content.xml", b"formula=").iterfind(".//{*}table"):
        for each in map(marks, table.iterfind(".//{*}table-cell")):
            if "formula" in each and "value-type" not in each and "SUM(" not in each["formula"]:
                yield marks(table)["name"], quoted(each["formula"].removeprefix("of:"))
    book = parsed("xl/workbook.xml")
    parts = {link.get("Id"): link.get("Target") for link in parsed("xl/_rels/workbook.xml.rels")}
    is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    for sheet in map(marks, book.iterfind("{*}sheets/{*}sheet")):
        part = f"xl/{parts[sheet['id']]}".replace("xl//", "")
        cells = parsed(part, rb"[<:]f[ >/]").findall(".//{*}c/{*}f/..")
        are_stand_ins = is_stale and all(cell.findtext("{*}v") == "0" for cell in cells)
        for cell in cells:
            is_missed = cell.get("t") != "str" and not (cell.findtext("{*}f") or "").startswith("SUM(")  # A total.
            if are_stand_ins or (is_missed and not cell.findtext("{*}v")):
                yield sheet["name"], f"in {cell.get('r')}"


def _require_modest(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(f"a sheet may reach over {MAX_CELLS:,} cells, but one has {height:,} rows of {width:,}.")


def _item(cells: list[Any], line: int, blank: str | None) -> Event:
    if any(isinstance(cell, float) and abs(cell) > 10**15 for cell in cells):
        raise InputError(f"a number in row {line:,} has more than the 15 digits that a spreadsheet keeps.")
    # A float needs none of the doubts about 1.234 that its text would raise. An error has a value, such as #REF!.
    numbers = {at: numeral_of_float(cell) for at, cell in enumerate(cells) if isinstance(cell, float)}
    fields = [plain(str(numbers.get(at, getattr(cell, "value", cell)))).strip() for at, cell in enumerate(cells)]
    parsed = row_of(fields, line, blank).cells
    exact = [cell if type(cell) is int else numbers.get(at, cell) for at, cell in enumerate(parsed)]
    return row_or_remark(Row(line, exact), "\t".join(filter(None, fields)))
