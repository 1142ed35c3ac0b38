import io
import json
from fractions import Fraction
from itertools import cycle, islice
from random import Random

import numpy as np
import pytest

from famous import DURER, FRANKLIN, LO_SHU, all_of_order_4
from magicenum._native import scan
from magicenum.formats.read import read_batches, source
from magicenum.formats.write import FORMATS, write_squares
from magicenum.model.errors import InputError
from magicenum.verbs import read as reading
from magicenum.verbs.make import make

PUZZLE = [[8, None, None], [None, None, None], [None, 9, None]]
PLAIN = "8 1 6\n3 5 7\n4 9 2\n"
IDLE_LINES = ["word\n", "line 1 of words\nword\n", "_ _ _\n"]
SLOW = pytest.mark.slow
FLAT = "8,1,6,3,5,7,4,9,2\n"


def read(data, **options):
    file = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return [grid.tolist() for batch in read_batches(file, **options) for grid in batch]


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def text_of(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        *(text_of(LO_SHU, mark) for mark in (" ", "   ", "\t", ",", ", ", ",\t", ";", "; ", "|", " | ", "\xa0")),
        *(PLAIN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\r\r\n", ";\n", " \n", "\t\n", " /\n")),
        *(PLAIN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        "8 1 6 3 5 7 4 9 2",
        "8,1,6,3,5,7,4,9,2,",
        "8\n1\n6\n3\n5\n7\n4\n9\n2",
        "8 1 6/3 5 7/4 9 2",
        "8,1,6;3,5,7;4,9,2",
        "8;1;6 / 3;5;7 / 4;9;2",
        "8 1 6 | 3 5 7 | 4 9 2",
        "\t8 1 6\n\t3 5 7\n\t4 9 2",
        "8,1,6,\n3,5,7,\n4,9,2",
        "Lo Shu,,,,\n,,,,\n,8,1,6,\n,3,5,7,\n,4,9,2,\n,,,,",
        ",,,\n,8,1,6\n,3,5,7\n,4,9,2",
        "8,1,6\n,,\n3,5,7\n4,9,2\n,,",
        "08 01 06\n03 05 07\n04 09 +2",
        "8.0,1.0,6.0\n3.0,5.00,7.\n4.0,9.0,2.0",
        "8,0;1,0;6,0\n3,0;5,0;7,0\n4,0;9,0;2,0",
        'sep=,\n"8","1","6"\n"3", "5", "7"\n"4","9","2"',
        "\uff18\u3000\uff11\u3000\uff16\n3 5 7\n4 9 2",
        "Dürer didn't draw this (order 3)\n".encode("cp1252") + PLAIN.encode(),
        f"Magic Square #12:\n{PLAIN}Sum = 15\n",
        f"# made 2024-01-02\n12/25/2024\n3 x 3\n-----\n{PLAIN}",
        f"--- 1 ---\nSolution 1 / 8\n{PLAIN}Row sums: 15 15 15\n",
        f"3\n{PLAIN}",
        f"3 3\n{PLAIN}",
        "Square 1: 8 1 6 3 5 7 4 9 2",
        "Row 1: 8 1 6\nRow 2: 3 5 7  # middle\nRow 3: 4 9 2",
        "a,b,c\n8,1,6\n3,5,7\n4,9,2",
        ",0,1,2\n0,8,1,6\n1,3,5,7\n2,4,9,2",
        "0,1,2\n8,1,6\n3,5,7\n4,9,2",
        "   0  1  2\n0  8  1  6\n1  3  5  7\n2  4  9  2",
        "8,1,6,15\n3,5,7,15\n4,9,2,15\n15,15,15,",
        "     [,1] [,2] [,3]\n[1,]    8    1    6\n[2,]    3    5    7\n[3,]    4    9    2",
        "[[8,1,6],[3,5,7],[4,9,2]]",
        '{"name": "Lo Shu (old)", "order": 3,\n "tags": ["a", "b"], "square": [[8,1,6],[3,5,7],[4,9,2]], "sum": 15}',
        "[\n [\n  8,\n  1,\n  6\n ],\n [3, 5, 7],\n [4, 9, 2],\n]",
        "square = [  # Lo Shu\n    (8, 1, 6),\n    (3, 5, 7),\n    (4, 9, 2),\n]",
        "[8, 1, 6]\n[3, 5, 7]\n[4, 9, 2]",
        "[8, 1, 6, 3, 5,\n 7, 4, 9, 2]",
        "{{8, 1, 6}, {3, 5, 7}, {4, 9, 2}}",
        str(np.array(LO_SHU)),
        str(np.array([LO_SHU], float)),
        "Out[3]: " + repr(np.array(LO_SHU, np.int8)),
        str([list(row) for row in np.array(LO_SHU)]),
        text_of([[f"{value:.18e}" for value in row] for row in LO_SHU]),
        "[8 1 6; 3 5 7; 4 9 2]",
        "A = [8, 1, 6\n     3, 5, 7\n     4, 9, 2];",
        ">> magic(3)\n\nans =\n\n     8     1     6\n     3     5     7\n     4     9     2\n\n>> ",
        "ans =\n\n Columns 1 through 2\n\n 8 1\n 3 5\n 4 9\n\n Column 3\n\n 6\n 7\n 2\n",
        "| 8 | 1 | 6 |\n|---|:-:|--:|\n| 3 | **5** | 7 |\n| 4 | 9 | 2 |",
        "|   |   |   |\n|---|---|---|\n| 8 | 1 | 6 |\n| 3 | 5 | 7 |\n| 4 | 9 | 2 |",
        "| A | B | C |\n| - | - | - |\n| 8 | 1 | 6 |\n| 3 | 5 | 7 |\n| 4 | 9 | 2 |",
        f"```text\n{PLAIN}```",
        "+---+---+---+\n| 8 | 1 | 6 |\n+---+---+---+\n| 3 | 5 | 7 |\n+---+---+---+\n| 4 | 9 | 2 |\n+---+---+---+",
        "┌─┬─┬─┐\n│8│1│6│\n├─┼─┼─┤\n│3│5│7│\n├─┼─┼─┤\n│4│9│2│\n└─┴─┴─┘",
        r"$M = \begin{pmatrix} 8 & 1 & 6 \\ 3 & 5 & 7 \\ 4 & 9 & 2 \end{pmatrix}$",
        "\\begin{tabular}{|c|c|c|}\n\\hline\n8 & 1 & 6 \\\\ \\hline\n3 & \\textbf{5} & $7$ \\\\\n\\hline\n4 & 9 & 2\n"
        "\\end{tabular}\n\\caption{Order 3}",
        "$8$ $1$ $6$\n$3$ $5$ $7$\n$4$ $9$ $2$",
        "| $8$ | $1$ | $6$ |\n|--|--|--|\n| $3$ | $5$ | $7$ |\n| $4$ | $9$ | $2$ |",
        r"8 & 1 & 6 \\ 3 & \textcolor{red}{5} & 7 \\ 4 & 9 & 2",
        "816357492",
        "816\n357\n492",
        "c,b,a\n6,1,8\n7,5,3\n2,9,4",
        "id,c9,c1,c2,c3,c4,c5,c6,c7,c8\n1,2,8,1,6,3,5,7,4,9\nTotal,2,8,1,6,3,5,7,4,9",
        "int square[3][3] = {{8, 1, 6}, {3, 5, 7}, {4, 9, 2}};",
        "square = array2d(1..3, 1..3, [8, 1, 6, 3, 5, 7, 4, 9, 2]);\n----------\n==========\n",
        "2³ 1 6\n3 5 7\n2^2 3**2 2",
        "八 一 六\n三 五 七\n四 九 二",
        "8cm 1cm 6cm\n3 cm 5 cm 7 cm\n4cm 9cm 2cm",
        "$8,$1,$6\n$3,$5,$7\n$4,$9,$2",
        "8 1 6 15\n3 5 7 15\n4 9 2 15\n15 15 15 15 15",
        "id,c1,c2,c3,c4,c5,c6,c7,c8,c9,sum\n77,8,1,6,3,5,7,4,9,2,15",
        "a,b,c,Remarks\n8,1,6,seen\n3,5,7,\n4,9,2,seen",
        "a,b,c\n-,-,-\n8,1,6\n3,5,7\n4,9,2",
        json.dumps({"id": 7} | {f"c{at}": int(cell) for at, cell in enumerate(np.ravel(LO_SHU), 1)}),
        "<h1>Order 3</h1><table><tr><th>A<th>B<th>C<tr><td>2<sup>3</sup><td><b>1</b><td>6\n"
        "<tr><td>3<td>5<td>7</tr>\n<tr><td>4</td><td>9</td><td>&#50;</td></tr></table>",
        f"3\n{PLAIN}-1",
        f"3.0\n{PLAIN}",
        f"Found 275,305,224 squares\n2 January 2027\n3 by 3\n{PLAIN}Total: 1\n",
        "matrix(c(8, 1, 6, 3, 5, 7, 4, 9, 2), nrow = 3)",
        "8,1,6,,15\n3,5,7,,15\n4,9,2,,15\n,,,,\n15,15,15,,15",
        "15 15 15 15\n15 8 1 6\n15 3 5 7\n15 4 9 2",
        f"{PLAIN}--------\n15 15 15",
        f"1\n3\n{PLAIN}",
        f"Use the numbers 1, 2, 3, 4, 5, 6, 7, 8 and 9.\nNumbers to use: 1 2 3 4 5 6 7 8 9\n{PLAIN}",
        json.dumps({"name": "Lo Shu", "square": PLAIN}),
        f"letting m : matrix indexed by [int(1..3), int(1..3)] of int(1..9) = {LO_SHU}",
        "a,b,c,d,e,f,g,h,i,kind\n8,1,6,3,5,7,4,9,2,normal",
        "8 1 6  # from C:\\squares\n3 5 7 # 15\n4 9 2",
        f"C:\\Users\\Zoe\\order 3.txt\n# 1 2\n{PLAIN}",
        "Квадрат 1\n".encode("cp1251") + PLAIN.encode(),
        json.dumps({"name": 'Zoë "[1]" \\', "square": LO_SHU}),
        json.dumps({"shape": [3, 3], "by": "Zoë", "square": LO_SHU, "row sums": [15, 15, 15]}, indent=2),
        json.dumps([{"a": a, "b": b, "c": c} for a, b, c in LO_SHU]),
        json.dumps({"shape": [3, 3], "cells": [8, 1, 6, 3, 5, 7, 4, 9, 2]}),
        json.dumps(dict(zip("abc", LO_SHU, strict=True))),
        ascii({"name": "Zoë's [1]", "square": LO_SHU}),
        '"","V1","V2","V3"\n"1",8,1,6\n"2",3,5,7\n"3",4,9,2\n',
        '"";"A";"B";"C"\n"top";8;1;6\n"middle";3;5;7\n"bottom";4;9;2\n',
        "   a  b  c\nx  8  1  6\ny  3  5  7\nz  4  9  2",
        "0,1,2,3,4,5,6,7,8\n8,1,6,3,5,7,4,9,2",
        "0;1;2;3;4;5;6;7;8;\n8;1;6;3;5;7;4;9;2;",
        ",,0,1,2,3,4,5,6,7,8\n,,8,1,6,3,5,7,4,9,2",
        ",,,,\n,,1,2,3\n,1,8,1,6\n,2,3,5,7\n,3,4,9,2\n,,,,",
        ",0,1,2,3,4,5,6,7,8\n0,8,1,6,3,5,7,4,9,2",
        "+-+-+-+\n|A|B|C|\n+-+-+-+\n|8|1|6|\n+-+-+-+\n|3|5|7|\n+-+-+-+\n|4|9|2|\n+-+-+-+",
        "8 1 6 15\n3 5 7 15\n4 9 2 15",
        "8 1 6 | 15\n3 5 7 | 15\n4 9 2 | 15\n------\n15 15 15",
        "8 + 1 + 6 = 15\n3 + 5 + 7 = 15\n4 + 9 + 2 = 15",
        f"{PLAIN}15 15 15",
        ",,,15\n8,1,6,15\n3,5,7,15\n4,9,2,15\n15,15,15,15",
        ",,,,\n,8,1,6,15\n,3,5,7,15\n,4,9,2,15\n,15,15,15,45",
        ",A,B,C,Total\n1,8,1,6,15\n2,3,5,7,15\n3,4,9,2,15\nTotal,15,15,15,45",
        f"3\n\n{PLAIN}",
        "3,,\n8,1,6\n3,5,7\n4,9,2",
        "% Lo Shu\nn = 3;\nsquare = [| 8, 1, 6\n         | 3, 5, 7\n         | 4, 9, 2 |];",
        "n = 3; square = array2d(1..n, 1..n, [\n  8, 1, 6,\n  3, 5, 7, /* the middle */\n  4, 9, 2,\n]);",
        "language Essence 1.3\n$ Lo Shu, 3 by 3\nletting n be 3\nletting grid be [[8, 1, 6; int(1..3)],\n"
        " [3, 5, 7; int(1..3)],\n [4, 9, 2; int(1..3)]; int(1..3)]",
        "\n" * 1_000_000 + PLAIN + ",,\n" * 1_000_000,
    ],
    ids=lambda text: repr(text[:30]),
)
def test_ways_to_save_a_square(text):
    assert read(text) == [LO_SHU]


@pytest.mark.parametrize(
    "text",
    [
        "8 _ .\n? * _\n__ 9 _",
        "8,,\n,,\n,9,",
        "8,,,\n,,,\n,9,,",
        "8\t\t\n\t\t\n\t9\t",
        "8,,,,,,,9,",
        "8,,/,,/,9,",
        "[[8,null,null],[null,null,null],[null,9,null]]",
        "[[8,None,None],\n[None,None,None],\n[None,9,None]]",
        str(np.ma.masked_equal([[8, 0, 0], [0, 0, 0], [0, 9, 0]], 0)),
        "+-+-+-+\n|8| | |\n+-+-+-+\n| | | |\n+-+-+-+\n| |9| |\n+-+-+-+",
        "| | | |\n|-|-|-|\n|8| | |\n| | | |\n| |9| |",
        r"\begin{array}{ccc} 8 & & \\ & & \\ & 9 & \end{array}",
        "3 3\n1 1 8\n3 2 9\n1 1 8\n",
        "3 2\n\n1 1 8\n\n3 2 9\n",
        "8 # #\n# # #\n# 9 #",
        "8,#,#\n#,#,#\n#,9,#",
        "8 # #/# # #/# 9 #",
        "8 a b\nc d e\nf 9 g",
        "A,B,C\n8,x,x\nx,x,x\nx,9,x",
        "8 - -\n- - -\n- 9 -",
        "8 a b c d e f 9 g",
        "[[8, a, b], [c, d, e], [f, 9, g]]",
        "8______9_",
        "8 [ ] [ ]\n[ ] [ ] [ ]\n[ ] 9 [ ]",
        "| $8$ | $a$ | $b$ |\n|-|-|-|\n| $c$ | $d$ | $e$ |\n| $f$ | $9$ | $g$ |",
        '"","V1","V2","V3"\n"1",8,NA,NA\n"2",NA,NA,NA\n"3",NA,9,NA\n',
        ",0,1,2\n0,8.0,,\n1,,,\n2,,9.0,",
        '{"clues": [[8, null, ""], [null, null, null], ["_", 9, null]]}',
        "n = 3;\nclues = [| 8, _, _ |\n <>, <>, <> |\n _, 9, _ |];",
        "letting n be 3\nletting clues be [[1, 1, 8], [3, 2, 9]]",
        "n = 3;\n% n = 5;\nclues = [| 1, 1, 8 | /* 2, 2, 5 | */ 3, 2, 9 |];",
        "value = [8, 9];\ncol   = [1, 2];\nrow   = [1, 3];\nn     = 3;",
        "letting n be 3\nletting clues be function(\n (1, 1) --> 8,\n $(2, 2) --> 5,\n (3, 2) --> 9)",
        "8,,\n\n,,\n,9,",
        "Row 1,8,,\nRow 2,,,\nRow 3,,9,",
        "<table><tr><td>8<td><td>&nbsp;<tr><td><td><td><tr><td><td>9<td></table>",
        "letting n be 3\nletting clues be function((1, 1) --> 8,\n (3, 2) --> 9)",
        "8 _ _ 15\n_ _ _ 15\n_ 9 _ 15\n15 15 15",
        "8,,,15\n,,,15\n,9,,15\n15,15,15,",
    ],
)
def test_ways_to_leave_blanks(text):
    assert read(text) == [PUZZLE]


@pytest.mark.parametrize("mark", ["xx", "-", -1, "XX"])
def test_a_blank_of_ones_own(mark):
    assert read(text_of([[value or mark for value in row] for row in PUZZLE]), blank=mark) == [PUZZLE]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("−5", -5),
        ("–5", -5),
        ("(-5)", -5),
        ("1,024", 1024),
        ("1.6e+01", 16),
        (str(10**30), 10**30),
        (str(2**63), 2**63),
    ],
)
def test_values_are_exact(cell, value):
    assert read(f"{cell}\t1\n-2\t3") == read(f'"{cell}",1\n-2,3') == [[[value, 1], [-2, 3]]]


@pytest.mark.parametrize("between", ["", "\n", "\n\n\n", "-----\n", "Magic Square #12:\n", "\nSquare 2 of 3\n\n"])
@pytest.mark.parametrize("flat", [False, True])
def test_many_squares_of_several_orders(between, flat):
    squares = [LO_SHU, LO_SHU[::-1], LO_SHU, DURER, DURER[::-1], DURER, FRANKLIN]
    assert read(between.join(text_of([np.ravel(each)] if flat else each) for each in squares)) == squares


def test_many_squares_in_a_spreadsheet_or_in_brackets():
    assert read("8,1,6\n3,5,7\n4,9,2\n,,\n" * 3) == [LO_SHU] * 3
    assert read("8,,\n,,\n,9,\n,,\n" * 2) == [PUZZLE] * 2
    assert read(str([LO_SHU, DURER])) == [LO_SHU, DURER]
    assert read(str(all_of_order_4()[:5])) == all_of_order_4()[:5].tolist()
    assert read(json.dumps(make(150).ravel().tolist(), indent=0)) == [make(150).tolist()]
    assert read(str(make(25))) == [make(25).tolist()]  # NumPy wraps rows this long.


@pytest.mark.parametrize(("inside", "between"), [(" ", " "), (" ", "   "), (" ", " | "), (",", ",,"), ("\t", "\t\t")])
@pytest.mark.parametrize("square", [LO_SHU, DURER, FRANKLIN], ids=len)
@pytest.mark.parametrize("count", [2, 3])
def test_squares_side_by_side(inside, between, square, count):
    squares = [np.rot90(square, turns).tolist() for turns in range(count)]
    band = text_of([[inside.join(map(str, row)) for row in rows] for rows in zip(*squares, strict=True)], between)
    assert read(band) == squares
    if between != " ":
        assert read(f"{band}\n{band}") == squares * 2


def test_clues_as_three_lists():
    (grid,) = read("n = 4;\nrow = [1, 2, 4];\ncolumn = [1, 2, 3];\nvalue = [16, 10, 14];")
    assert [(at, cell) for at, cell in enumerate(np.ravel(grid)) if cell] == [(0, 16), (5, 10), (14, 14)]


def test_a_clue_among_empty_cells_is_not_a_label():
    assert read(",3,,\n,10,,\n,,7,\n,15,14,1")[0][0] == [None, 3, None, None]


def test_puzzles_side_by_side():
    other = [[None, 1, None], [None, 5, None], [None, None, None]]
    assert read("8 _ _   _ 1 _\n_ _ _   _ 5 _\n_ 9 _   _ _ _") == read("8,,,,,1,\n,,,,,5,\n,9,,,,,") == [PUZZLE, other]


def test_a_square_that_is_printed_in_blocks_is_one():
    square = np.kron(np.array(LO_SHU) - 1, np.full((3, 3), 9)) + np.tile(LO_SHU, (3, 3))
    rows = ["   ".join(" ".join(map(str, part)) for part in row.reshape(3, 3)) + "\n" for row in square]
    assert read("\n".join("".join(rows[top : top + 3]) for top in (0, 3, 6))) == [square.tolist()]


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("flat", [False, True])
def test_the_order_before_each_square(gap, flat):
    squares = [LO_SHU, DURER, DURER[::-1], LO_SHU] * 100
    assert (
        read("".join(f"{len(each)}\n{gap}{text_of([np.ravel(each)] if flat else each)}{gap}" for each in squares))
        == squares
    )


@pytest.mark.parametrize("count", [2, 15, 16, 17, 1_000])
@pytest.mark.parametrize("saver", ["pandas", "pandas, no index", "R", "R, with a class"])
def test_a_data_frame_with_a_square_on_each_line(saver, count):
    squares = all_of_order_4()[::7][:count]
    head, names = list(range(16)), [[]] * count
    if saver == "pandas":
        head, names = ["", *head], [[index] for index in range(count)]
    elif saver.startswith("R"):
        head, names = ['""', *(f'"V{at + 1}"' for at in head)], [[f'"{index + 1}"'] for index in range(count)]
    rows = [[*name, *square.flat, *["magic"] * ("class" in saver)] for name, square in zip(names, squares, strict=True)]
    assert read(text_of([head, *rows], ",")) == squares.tolist()


def test_totals_beside_a_slip_or_beside_each_of_several():
    assert read("8 1 6 15\n3 5 9 15\n4 9 2 15\n15 15 15 15") == [[[8, 1, 6], [3, 5, 9], [4, 9, 2]]]
    assert read("8 1 6 15\n3 5 7 15\n4 9 2 15\n\n" * 4) == [LO_SHU] * 4
    assert read("7 7 7 7\n" * 4) == [[[7] * 4] * 4]


def test_no_record_is_dropped_for_what_its_name_holds():
    names = ["Zoë", "a\\b", "line\nbreak", '"quoted"', "[1, 2]", "# 1", "50%", "a & b"]
    assert read("".join(json.dumps({"name": name, "square": LO_SHU}) + "\n" for name in names)) == [LO_SHU] * 8


@pytest.mark.parametrize("between", ["a,b,c\n", "- - -\n", "# 1 2\n"])
def test_lines_that_could_be_blanks_between_many_squares(between):
    assert read((between + PLAIN) * 300) == [LO_SHU] * 300


@pytest.mark.parametrize(
    "text",
    [
        "0.5 1.25 -1\n2 0.25 3\n4 5 6",
        ".5,1.250,−1\n2,0.25,3\n4,5,6",
        "0,5;1,250;-1\n2;0,25;3\n4;5;6",
        "0,5 1,25 -1; 2 0,25 3; 4 5 6",
        "1/2 5/4 -1\n2 1/4 3\n4 5 6",
        "1/2 5/4 -1; 2 1/4 3; 4 5 6",
        "1/2,1 1/4,-1\n2,1/4,3\n4,5,6",
        "½ 1¼ -1/2 ¼ 3/4 5 6",
        r"\frac{1}{2} & 1\frac{1}{4} & -1 \\ 2 & $\tfrac{1}{4}$ & 3 \\ 4 & 5 & 6",
        '{"square": [[0.5, "5/4", -1], [2, 25e-2, 3], [4, 5, 6]]}',
        str([[Fraction(1, 2), Fraction(5, 4), -1], [2, Fraction(1, 4), 3], [4, 5, 6]]),
        saved(np.array([[0.5, 1.25, -1], [2, 0.25, 3], [4, 5, 6]])),
    ],
)
def test_decimals_and_fractions(text):
    assert read(text, fractions=True) == [[[Fraction(1, 2), Fraction(5, 4), -1], [2, Fraction(1, 4), 3], [4, 5, 6]]]


@pytest.mark.parametrize("unit", ["word ", "_ ", ",", "[],", *(pytest.param(unit, marks=SLOW) for unit in IDLE_LINES)])
def test_long_text_without_numbers_is_refused(unit):
    with pytest.raises(InputError, match="no row of numbers in 20,000 lines or 2 MB"):
        read(unit * (12_000_000 // len(unit)))


@pytest.mark.parametrize("unit", IDLE_LINES)
def test_many_lines_without_numbers_are_refused(monkeypatch, unit):
    monkeypatch.setattr(source, "MAX_IDLE_LINES", 500)
    with pytest.raises(InputError, match="no row of numbers in 500 lines"):
        read(unit * 1_000)


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("2;0,250;1,500\n0,750;1,250;1,750\n1;2,250;0,500", Fraction(1, 4)),
        ("9;1,125;6,750\n3,375;5,625;7,875\n4,500;10,125;2,250", Fraction(9, 8)),
        ("8 000;1 000;6 000\n3 000;5 000;7 000\n4 000;9 000;2 000", 1000),
        (text_of([[f"{value}\xa0000" for value in row] for row in LO_SHU]), 1000),
        ("800 100 600;300 500 700;400 900 200", 100),
        ("1.200,8;150,1;900,6\n450,3;750,5;1\xa0050,7\n600,4;1.350,9;300,2", Fraction(1501, 10)),
        ("160000,20000,120000\n60000,1e+05,140000\n80000,180000,40000", 20_000),
        (text_of([[f"{value / 3:.15g}" for value in row] for row in LO_SHU], ","), Fraction(1, 3)),
        (text_of((np.array(LO_SHU) + 100) / 10 - 10), Fraction(1, 10)),
        (saved((np.array(LO_SHU) + 100) / 10 - 10), Fraction(1, 10)),
    ],
)
def test_numbers_as_other_programs_write_them(text, scale):
    assert read(text, fractions=True) == [[[value * scale for value in row] for row in LO_SHU]]


def test_long_decimals_that_differ_stay_different():
    cells = [[f"1.0000000000000{value}" for value in row] for row in LO_SHU]
    assert read(text_of(cells), fractions=True) == [[list(map(Fraction, row)) for row in cells]]


@pytest.mark.parametrize("title", ["Every 2×2 block sums to 34", "A square with 2x2 squares", "Made from order 2"])
def test_a_size_in_prose_is_not_the_order(title):
    assert read(f"{title}\n{text_of(DURER)}") == [DURER]


def test_a_stated_order_keeps_the_last_row_and_column():
    assert read("4\n8 1 6 15\n3 5 7 15\n4 9 2 15\n15 15 15 15") == [[*([*row, 15] for row in LO_SHU), [15] * 4]]


def test_a_magic_square_is_never_taken_for_a_smaller_one_with_totals():
    square = [[2, 0, 0, 1], [0, 0, 2, 1], [0, 2, 0, 1], [1, 1, 1, 0]]
    assert read(text_of(square)) == [square]


def test_a_square_in_running_order_is_not_a_heading():
    text = "1 2 3 4 5 6 7 8 9\n" + "8 1 6 3 5 7 4 9 2\n" * 9
    assert read(text) == read(text, shape=(3, 3)) == [[[1, 2, 3], [4, 5, 6], [7, 8, 9]]] + [LO_SHU] * 9


@pytest.mark.parametrize("copies", [1, 2, 40])
def test_squares_whose_lines_also_make_equal_columns(copies):
    square = np.array(DURER)
    turned = [np.rot90(side, turns) for side in (square, 17 - square.T) for turns in range(4)]
    squares = np.array([*turned, *(17 - each for each in turned)] * copies)
    assert read(text_of(squares.reshape(-1, 16))) == squares.tolist()


def test_sixteen_puzzles():
    puzzles = np.ma.masked_greater(all_of_order_4()[::440], 5)
    assert read(text_of(puzzles.reshape(16, 16))) == puzzles.tolist()


def test_sixteen_lines_of_sixteen():
    sixteen, large = all_of_order_4()[::440], make(16)
    assert read(text_of(sixteen.reshape(16, 16))) == sixteen.tolist()
    assert read(saved(sixteen.reshape(16, 16))) == sixteen.tolist() and read(saved(large)) == [large.tolist()]
    assert read(text_of(large) * 2) == [large.tolist()] * 2
    large[0, 0] = 5
    assert read(text_of(large)) == [large.tolist()]
    doubtful = np.tile(np.arange(16), (16, 1))
    with pytest.raises(InputError, match=r"line 1: 16 lines of 16 cells may be .* --order 16 or --order 4"):
        read(text_of(doubtful))
    assert read(text_of(doubtful), shape=(16, 16)) == [doubtful.tolist()]
    assert read(text_of(doubtful), shape=(4, 4)) == doubtful.reshape(16, 4, 4).tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("8 1 6\n3 5\n4 9 2", "line 2: a row has 2 cells where others have 3"),
        ("8 1 6 3 5 7 4 9 2\n" * 999 + "8 1 6 3\n", "line 1,000: 1 row of 4 cells does not make a square like"),
        (f"{text_of(DURER)}\n{text_of(DURER[:1])}", "line 6: 1 row of 4 cells does not make a square like"),
        (f"{text_of(make(9))}\n{text_of(make(9)[:2])}", "line 11: 2 rows of 9 cells do not make a square like"),
        ("8 1 6 3 5 7 4 9 2\n" * 999 + "8 1 6 3 S5 7 4 9 2\n", "line 1,000: 'S5' is not a number"),
        ("Title\n8 1 6\n3 5 7", "line 2: 2 rows of 3 cells do not make a square"),
        (f"8 1 6\n3 5 7\n\n{PLAIN}4 9 2\n", "line 1: 2 rows of 3 cells do not make a square"),
        (text_of(DURER[:3]), "3 rows of 4 cells do not make a square; if each line is a square, add --order 2"),
        (text_of(make(9)[:8]), "--order 9 or --order 3"),
        ("8 1 6\n3 5.5 7\n4 9 2", "line 2: '5.5' is not a whole number"),
        ("8 1 xx\n3 5 7\n4 9 2", "line 1: 'xx' is not a number; if it marks a blank, add --blank xx"),
        ("#REF!,1,6\n3,5,7\n4,9,2", "line 1: '#REF!' is not a number"),
        ("inf,,2,\n,,,\n9,6,,\n,15,14,", "line 1: 'inf' is not a number"),
        ("Title\n,,,\n9,6,,12\n,15,14,1", "line 2: the empty cells do not show where the grid's edges are"),
        ("n/a,1,6\n3,5,7\n4,9,2", "line 1: 'n/a' is not a number"),
        ("8;1;1 24\n3;5;7\n4;9;2", "line 1: '1 24' is not a number"),
        ("816\n357", "2 rows of 1 cell do not make a square; if each line is a square, add --order 1"),
        (f"{FLAT}2,7,6,9{',undefined' * 5}\n{FLAT}", "line 2: 'undefined' is not a number"),
        (f"{FLAT}none,of,these,is,a,number,at,all,here", "line 2: 'of' is not a number"),
        (f"{FLAT}Segmentation fault\n{FLAT}", "line 2: 'Segmentation fault' stands where a square should"),
        (f"{PLAIN}\none two three\nfour five six\nseven eight nine", "line 5: 'one' is not a number"),
        ("8 1\n3 5 7\n4 9 2", "line 1: the row has 2 cells where others have 3"),
        ("8 1 6 15\n3 5 7 15\n4 9 2 99\n15 15 15 15", "line 3: the total 99 is wrong, as its cells add up to 15"),
        ("8 1 6 15\n3 5 7 15\n4 9 2 15\n15 15 15 99", "line 4: the total 99 is that of neither a diagonal"),
        ("8 1 6 = 15\n3 5 7 = 16\n4 9 2 = 15", "line 2: the total 16 is wrong"),
        (f"Sum: 18\n{PLAIN}", "line 1: the sum is given as 18, but the rows add up to 15"),
        (f"{PLAIN}Row sums: 15 16 15", "line 4: the sum is given as 16"),
        (f"Order 4\n{PLAIN}", "line 1: the order is given as 4, but the grid has order 3"),
        (f"2\n3\n{PLAIN}", "line 1: it promises 2 squares, but there are 1"),
        ("c1,c2,c3,c4,c5,c6,c7,c8,c9,sum\n" + f"{FLAT[:-1]},15\n" * 2000 + f"{FLAT[:-1]},16", "line 2,002: the sum"),
        (f'{{"square": {LO_SHU}, "sum": 15}}\n' * 50 + f'{{"square": {LO_SHU}, "sum": 16}}', "line 51: the sum"),
        (f'{{"square": null}}\n{{"square": {LO_SHU}}}', "line 1: 'square' holds no grid"),
        ("$8 $1 6\n$3 $5 $7\n$4 $9 $2", "has the unit $, which not all"),
        (b"8 1 6\n3 5 \x967\n4 9 2", "is not a number; save the file as UTF-8"),
        ("n = 3;\nmagic_sum = 3*5;\nsquare = [| 8, 1, 6 | 3, 5, 7 | 4, 9, 2 |];", "line 2: '*5;' is not read"),
        ("n = 2;\nsquare = [| 0: 1: | 0: 1, _ | 1: _, 4 |];", "matrices without indices"),
        ("n = 4; row = [1, 2]; col = [1, 2]; value = [16];", "the lists of clues differ in length"),
        ("9^9999 1\n2 3", "up to 4,000 digits"),
        ("Dear Sir,", "none of its lines is a row of numbers"),
        ("1.48E+09,1\n2,3", "line 1: '1.48E+09' may have been rounded"),
        ("999;1.000\n2;3", "line 1: '1.000' may be 1 or 1000"),
        ("5,1.024,3\n2,1.001,1\n7,8,9", "line 1: '1.024' may be 1.024 or 1024"),
        ("2/3 _ 1/2/_ 5/12 _/_ _ _", "with fractions, put ; between the rows"),
        (f"{PLAIN}(8),(1),(6),(3),(5),(7),(4),(9),(2)", "line 4: '(8)' is not a number"),
        ("8 1 6/3 5/4 9 2", "a row has 2 cells where others have 3"),
        ("1 2 3 4/5 6 7 8/9 10 11", "a row has 3 cells where others have 4"),
        ("1632135101189671241514", "may be one number or several"),
        (text_of(make(6)[:3]), "if they are squares side by side, add --order 3"),
        ("1 2 3 20\n4 5 6 20\n7 8 9 20\n20 20 20 20", "may be totals; add --order 3 or --order 4"),
        ("16,,,13,,1,,,\n,,,,,,,,\n,6,,,,,2,,\n4,,,,,,,,3", "side by side, or a square on each line"),
        ("8 _ _   _ 2 _\n_ 5 _   _ _ _\n_ _ _   9 _ _\n\n1 _ _   _ _ _\n_ _ _   _ 3 _\n_ _ 4   _ _ _", "--order 6 or"),
        ("\\foo 8 1 6\n3 5 7\n4 9 2\n" + PLAIN, "line 1:"),
        ('{"square": [[8,1,6],3,[4,9,2]]}', "both rows and single cells"),
        ('{"square": [[8,1,6],[3,5,7],[4,9,2]]', "never closed"),
        ("1,2,3,\n4,5,6,\n7,8,9,\n,,,", "--order 4 or --order 3"),
        (",,\n,,\n,5,\n,,", "write its blanks as _"),
        (str(make(40)), "line 1: '...' stands for cells that were left out"),
        ("[[8,1,6],\n[3,5,7],\n[4,9,2]", "line 1: the '[' is never closed"),
        ("[[8,1,6],3,[4,9,2]]", "the number '3' is outside the brackets"),
        ("[[8,1,6],[3,true,7],[4,9,2]]", "'true' is not a number"),
        ("[" * 100_000, "nested up to 10 deep"),
        ("1 " * 10_001 + "\n", "does not make a square"),
        ("9" * 5_000, "up to 4,000 digits"),
        ("3 2\n1 1 8\n1 1 9", "line 3: the clues 8 and 9 for c1 (r1c1) disagree"),
        ("3 2\n0 1 8\n1 1 9", "line 2: a clue's row and column must be from 1 to 3"),
        ("9 3\n1 1 8\n1 2 9", "it promises 3 clues where there are 2"),
        ("99999999 1\n1 1 8", "must be from 1 to 1,000"),
        (b"PK\x03\x04", "save the squares as CSV"),
        (bytes(100), "neither text, a spreadsheet nor an .npy file"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError) as caught:
        read(text)
    assert message in str(caught.value)


def test_a_line_that_is_too_long(monkeypatch):
    monkeypatch.setattr(source, "MAX_LINE_LENGTH", 2_000_000)
    with pytest.raises(InputError, match="line 2: a line may have up to 2,000,000 characters"):
        read("Title\n" + "1 " * 1_000_001)


@pytest.mark.parametrize("dtype", ["i1", "u1", ">i4", "u8", "f4", "f8"])
def test_npy(dtype):
    squares = all_of_order_4()[:3].astype(dtype)
    for array in (squares, squares.reshape(3, 16), np.asfortranarray(squares)):
        assert read(saved(array)) == squares.tolist()
    assert read(saved(squares[0])) == read(saved(squares[0].ravel())) == squares[:1].tolist()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (saved(LO_SHU)[:-1], "ends before"),
        (saved(LO_SHU) * 2, "more data"),
        (saved(LO_SHU)[:30], "damaged"),
        (saved(np.array(LO_SHU, object)), "type object"),
        (saved(np.ones((2, 3))), "does not hold squares"),
        (saved(np.array(LO_SHU) / 2), "0.5 is not a whole number"),
        (saved(np.ones((0, 20_000, 20_000))), "up to order 10,000"),
    ],
    ids=range(7),
)
def test_faulty_npy(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_read_gives_a_list_and_masks_only_grids_with_blanks(tmp_path):
    path = tmp_path / "mixed.txt"
    path.write_text(f"{PLAIN}\n8 _ _/_ _ _/_ 9 _")
    whole, puzzle = reading.read(path)
    assert (type(whole), whole.tolist(), puzzle.tolist()) == (np.ndarray, LO_SHU, PUZZLE)
    for wrong, message in ((tmp_path, "it is a folder"), (tmp_path / "none", "no such file"), (3, "a path")):
        with pytest.raises(InputError, match=message):
            reading.read(wrong)


@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (12,), (3, 3)])
@pytest.mark.parametrize("start", [None, 0, 1])
@pytest.mark.parametrize("more", [-1, 0, 1])
def test_a_line_that_fills_the_given_shape_is_not_taken_for_headings(shape, start, more):
    width = int(np.prod(shape))
    first = [None] * width if start is None else [*range(start, start + width)]
    lines = [first] + [first[turn % width :] + first[: turn % width] for turn in range(1, width + more + 1)]
    assert read(text_of(lines).replace("None", "_"), shape=shape) == np.reshape(lines, (-1, *shape)).tolist()


def random_batch(generator, shape):
    """Its values span their type, or are a few that come again and again."""
    limits = np.iinfo(generator.choice(["i1", "i8"]))
    values = generator.integers(limits.min, limits.max, (generator.integers(1, 21), *shape), limits.dtype, True)
    if few := generator.integers(4):
        values = generator.choice(np.array([limits.min, limits.max, -1, 0, 1, 2, 3], limits.dtype), few)[values % few]
    blanks = generator.random(values.shape) < generator.choice([0.1, 0.5, 1])
    return np.ma.MaskedArray(values, blanks) if generator.integers(2) else values


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (9, 9), (2, 4), (7,), (2, 3, 2)])
@pytest.mark.parametrize("count", [15, pytest.param(100, marks=SLOW)])
def test_what_is_written_is_read_back(tmp_path, shape, count):
    generator = np.random.default_rng(shape)
    for format in islice(cycle(FORMATS), count):
        batch = random_batch(generator, shape)
        batch = np.ma.getdata(batch) if format == "npy" else batch
        write_squares([batch], shape, tmp_path / "out", format)
        data = (tmp_path / "out").read_bytes()
        assert read(data, shape=shape) == batch.tolist()
        if shape in ((3, 3), (4, 4), (5, 5), (9, 9)):
            try:
                assert read(data) == batch.tolist()
            except InputError as error:
                assert "--order" in str(error)


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_of_many_chunks(tmp_path, monkeypatch, format):
    monkeypatch.setattr(source, "_CHUNK", 5_000)
    write_squares([all_of_order_4()], (4, 4), tmp_path / "out", format)
    assert np.array_equal(reading.read(tmp_path / "out"), all_of_order_4())


PIECES = [PLAIN, "8 1 6", "[[8,1,6],[3,5,7],[4,9,2]]\n", "Square 7:\n", "\n", "\n", "0", "3", "-", "9" * 19]
PIECES += ["1e5", ".0", "x", "1/2", "0,5", "a b c\n", "# ", "Sum: 15\n", "n = 3;\n", '{"a": ', " = 15", "15 15 15\n"]
PIECES += [*' \t,;/|&_.[](){}"#:=\\', "\\\\", "null", "3 1\n", "Columns 1 through 2\n", "Column 3\n", ",,\n", "é", "−"]


def outcome(data, **options):
    try:
        return read(data, **options)
    except InputError as error:
        return str(error)


def junk(random):
    tail, letters = random.randbytes(random.randrange(30)), random.choices(range(0x3000), k=random.randrange(20))
    pieces = "".join(random.choices(PIECES, k=random.randrange(26)))
    return random.choice([pieces, pieces, "".join(map(chr, letters)), tail, saved(LO_SHU)[: len(tail) * 4 + 6] + tail])


@pytest.mark.parametrize("shape", [None, (1, 1), (3, 3), (2, 2, 2)])
def test_junk_gives_grids_or_one_sentence(shape):
    random = Random(str(shape))
    for data in (junk(random) for _ in range(120 if shape else 240)):
        result = outcome(data, shape=shape)
        if isinstance(result, str):
            assert result.endswith(".") and "\n" not in result, data
        else:
            assert all(np.shape(grid) == (shape or (len(grid), len(grid))) for grid in result), data


@pytest.mark.parametrize(
    "unit",
    [
        *(f"Square 1:\n{PLAIN}\n", "[[8,1,6],[3,5,7],[4,9,2]]\n", "8, 1, 6, 3, 5, 7, 4, 9, 2\n" * 90),
        *(f"Sum: 15\n{PLAIN}\n", "8 1 6 15\n3 5 7 15\n4 9 2 15\n\n", f"3\n{PLAIN}\n"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("count", [20, pytest.param(100, marks=SLOW)])
def test_the_kernel_changes_nothing(unit, count):
    random = Random(unit)
    for at in random.choices(range(31), k=count):
        text = unit * 3 + unit[:at] + random.choice(PIECES) + unit[at + random.randrange(2) :] + unit
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(scan, "copies", lambda text, position, *_: (0, position))
            without = outcome(text)
        assert outcome(text) == without, text
