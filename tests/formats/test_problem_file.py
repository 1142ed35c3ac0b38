import pytest

import magicenum as me

TEXT = '# Dürer\norder = 4\nfamilies = ["associative"]\n\n[clues]\nc1 = 16\nr4c2 = "14..15"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    (tmp_path / "p.toml").write_text(TEXT, encoding, newline=newline)
    assert me.read_problem(tmp_path / "p.toml") == me.Problem(4, "associative", clues={"c1": 16, "c14": [14, 15]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('order = 4\n\nequatons = ["c1 = 1"]', "line 3: there is no key 'equatons'; did you mean 'equations'"),
        ("order = 4\n[clue]\nc1 = 1", "line 2: there is no key 'clue'"),
        ('order = "4"', "line 1: the key 'order' takes a whole number"),
        ("order = 4\nvalues = 1..16", "not valid TOML.*line 2"),
        ("shape = [3, 5]", "needs a square"),
        ("", "an order or a shape"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(me.InputError, match=message):
        me.read_problem(tmp_path / "p.toml")
