import io
import zipfile
from fractions import Fraction

import pytest

import magicenum as me
from famous import DURER, LO_SHU
from magicenum.verbs.given import given_puzzles

SHEETML = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"
_ = None


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    file.seek(0)
    return file


def xlsx_of_rows(*sheets, stale=False, hidden=0):
    numbers = range(1, len(sheets) + 1)
    states = ["", 'state="hidden"']
    names = "".join(f'<sheet name="Page {n}" sheetId="{n}" {states[n == hidden]} r:id="r{n}"/>' for n in numbers)
    names = f'<sheets>{names}</sheets><calcPr fullCalcOnLoad="{int(stale)}"/>'
    links = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/sheet{n}.xml"/>' for n in numbers
    )
    book = f'<Relationship Id="b" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    parts = {
        "_rels/.rels": f"<Relationships>{book}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns="{SHEETML}" xmlns:r="{RELATIONS}">{names}</workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for n, rows in zip(numbers, sheets, strict=True):
        parts[f"xl/worksheets/sheet{n}.xml"] = f'<worksheet xmlns="{SHEETML}"><sheetData>{rows}</sheetData></worksheet>'
    return zipped(parts)


def xlsx(*sheets):
    def cell(name, value):
        if isinstance(value, str):
            return f'<c r="{name}" t="inlineStr"><is><t>{value}</t></is></c>'
        return "" if value is None else f'<c r="{name}"><v>{value}</v></c>'

    def row(number, values):
        return f'<row r="{number}">{"".join(cell(f"{chr(65 + at)}{number}", v) for at, v in enumerate(values))}</row>'

    return xlsx_of_rows(*("".join(row(*each) for each in enumerate(rows, 1)) for rows in sheets))


def ods(*sheets):
    def cell(value):
        if str(value).startswith("="):
            return f'<table:table-cell table:formula="of:{value}"/>'
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        number = "" if value is None else f' office:value-type="float" office:value="{value}"'
        return f"<table:table-cell{number}/>"

    def table(number, rows):
        body = "".join(f"<table:table-row>{''.join(map(cell, row or [None]))}</table:table-row>" for row in rows)
        return f'<table:table table:name="Page {number}">{body}</table:table>'

    spaces = " ".join(f'xmlns:{name}="{OPEN_DOCUMENT}:{name}:1.0"' for name in ("office", "table", "text"))
    tables = "".join(table(*each) for each in enumerate(sheets, 1))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


both = pytest.mark.parametrize("save", [xlsx, ods])


@both
@pytest.mark.parametrize(
    "rows",
    [
        LO_SHU,
        [[], *([_, *row] for row in LO_SHU)],
        [[*range(9)], [cell for row in LO_SHU for cell in row]],
        [["Lo Shu"], [], [_, "A", "B", "C"], *([_, *map(str, row)] for row in LO_SHU), [], ["By Zoë, 2024"]],
        [[], *([_, *row, 15] for row in LO_SHU), [_, 15, 15, 15]],
    ],
)
def test_a_square_on_a_sheet(save, rows):
    assert [grid.tolist() for grid in me.read(save(rows))] == [LO_SHU]


@both
def test_several_squares_and_sheets(save):
    pairs = [[*row, _, *row[::-1]] for row in LO_SHU]
    found = me.read(save([*DURER, [], *LO_SHU], [], pairs))
    assert [grid.tolist() for grid in found] == [DURER, LO_SHU, LO_SHU, [row[::-1] for row in LO_SHU]]


@both
@pytest.mark.parametrize(
    "grid",
    [
        [[_, 1, _], [_, _, _], [4, _, _]],
        [[9, _, 7], [_, 6, _], [_, _, _]],
        [[_, _, _], [_, 5, _], [_, _, 2]],
        [[_, 0, _], [_, _, _], [6, _, 2]],
    ],
)
def test_empty_cells_are_blanks_though_they_are_not_stored(save, grid):
    assert given_puzzles(save(grid))[0].cells == tuple(map(tuple, grid))


@both
def test_a_puzzle_with_a_title_and_computed_values(save):
    (puzzle,) = given_puzzles(save([["Magic sum:", 1.5], [], [_, 0.1 + 0.7, _, 1.125], [_, _, 1 / 3], [_, 2]]))
    assert puzzle.sum == Fraction(3, 2)
    assert puzzle.cells == ((Fraction(4, 5), _, Fraction(9, 8)), (_, Fraction(1, 3), _), (2, _, _))


@both
def test_headings_show_that_an_empty_row_is_a_spacer(save):
    assert me.read(save([[*"ABC"], [8, _, 6], [], [_, 5], [4, _, 2]]))[0].tolist() == [[8, _, 6], [_, 5, _], [4, _, 2]]


def test_a_hidden_sheet_does_no_harm():
    broken = '<row r="1"><c r="A1" t="e"><v>#DIV/0!</v></c><c r="B1"><f>1+1</f></c></row>'
    assert me.read(xlsx_of_rows('<row r="1"><c r="A1"><v>1</v></c></row>', broken, hidden=2))[0].tolist() == [[1]]


def test_a_formula_may_give_a_blank():
    cells = '<c r="A1"><f>1+1</f><v>2</v></c><c r="B1" t="str"><f>""</f><v></v></c><c r="C1"><v>6</v></c>'
    assert me.read(xlsx_of_rows(f'<row r="1">{cells}</row>'))[0].tolist() == [[2, _, 6], [_] * 3, [_] * 3]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (xlsx([["Title"], [], [9, _, 7], [_, 6]]), "sheet 'Page 1', row 2: the empty cells do not show where"),
        (xlsx([[], [_, 9, _, 7], [_, _, 6], [_, 5]]), "blanks or a margin; add --order 4 or --order 3"),
        (xlsx([[], [], [_, 9, _, 7], [_, _, 6]]), "blanks or a margin"),
        (xlsx([[0, 1, 2], [9, _, 7], [_, 6]]), "a row or column headings"),
        (ods([[8, 1, 6], [3, "five", 7], [4, 9, 2]]), "sheet 'Page 1', row 2: 'five' is not a number"),
        (xlsx([[1e17, 1], [2, 3]]), "more than the 15 digits"),
        (
            xlsx_of_rows('<row r="1"><c r="A1" t="e"><f>1/0</f><v>#DIV/0!</v></c></row>'),
            "row 1: '#DIV/0!' is not a number",
        ),
        (xlsx_of_rows('<row r="1"><c r="A1"><f>1+1</f><v/></c></row>'), "formula in A1 was saved without being"),
        (xlsx_of_rows('<row r="1"><c r="A1"><f>1+1</f><v>0</v></c></row>', stale=True), "without being worked out"),
        (ods([["=4+4", _, _], [_, 5, _], [_, _, "_"]]), "the formula '=4\\+4' was saved without being"),
        (xlsx([["1900-01-16"], [_, 10, _, 8], [9, _, 7], [_, 15, _, 1]]), "row 1: this may be a heading or a row"),
        (xlsx([[8, _, 6], [], [_, 5], [4, _, 2]]), "blanks or a spacer; add --order 4 or --order 3"),
        (xlsx_of_rows('<row><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'), "1,048,576 rows"),
        (zipped({"word/document.xml": "<w/>"}), "not a spreadsheet"),
        (io.BytesIO(xlsx(LO_SHU).read()[:-40]), "damaged"),
    ],
    ids=range(15),
)
def test_faults_are_named(file, message):
    with pytest.raises(me.InputError, match=message):
        me.read(file)
