import io

import numpy as np
import pytest

from magicenum.formats.read import read_batches, read_clues

LO_SHU = [[8, 1, 6], [3, 5, 7], [4, 9, 2]]
DURER = [[16, 3, 2, 13], [5, 10, 11, 8], [9, 6, 7, 12], [4, 15, 14, 1]]
PUZZLE = [[8, None, None], [None, None, None], [None, 9, None]]
PLAIN = "8 1 6\n3 5 7\n4 9 2\n"


def read(data, **options):
    file = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return [grid.tolist() for batch in read_batches(file, **options) for grid in batch]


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
    ],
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
    ],
)
def test_ways_to_leave_blanks(text):
    assert read(text) == [PUZZLE]


def test_zero_is_a_blank_only_in_clues_that_cannot_hold_it():
    def clues(**options):
        return read_clues(io.StringIO("0 1/_ 3"), **options).tolist()

    assert read("0 1/_ 3") == [[[0, 1], [None, 3]]]
    assert clues(zero_is_value=True) == clues(blank="none") == [[0, 1], [None, 3]]
    assert clues() == clues(zero_is_value=True, blank="0") == [[None, 1], [None, 3]]


@pytest.mark.parametrize("mark", ["x", "-", -1, "XX"])
def test_a_blank_of_ones_own(mark):
    assert read(text_of([[value or mark for value in row] for row in PUZZLE]), blank=mark) == [PUZZLE]
