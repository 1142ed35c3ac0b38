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


PAST_A_LIMIT = {
    "key": ("a." * 30_000 + "a = 1", "8 dotted parts"),
    "header": ("[" + "'a' . " * 30_000 + "a]", "8 dotted parts"),
    "inline table": ("clues = {" + '"=,#".' * 30_000 + "a = 1}", "8 dotted parts"),
    "after strings": ("a = \"\"\"\n\"#\\\"\"\"\"\nb = ''''#''''\n" + "c." * 8 + "c = 1", "8 dotted parts"),
    "tables": ("".join(f"[a{i}.b.c]\n" for i in range(40_000)), "100,000 keys and brackets"),
    "nesting": ("values = " + "[" * 5000, "too deeply"),
    "decimal": ("order = " + "9" * 4301, "4,300 digits"),
    "hexadecimal": (f"order = 4\nvalues = [0x{'f' * 5000}]", "4,300 digits"),
    "order": ("order = 0x" + "f" * 4000, r"not 3\.02e\+4816;"),
    "sum": ("order = 4\nsum = 0x" + "f" * 4000, "4,300 digits"),
    "size": ("#" * 2**23 + "\n", "8 MB"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_files_past_a_limit(tmp_path, name):
    text, message = PAST_A_LIMIT[name]
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(me.InputError, match=message):
        me.read_problem(tmp_path / "p.toml")


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_strings_and_comments_are_not_keys(tmp_path, quote):
    equation = "c1 = " + " + ".join(["0.5"] * 10)
    text = f"# Dürer's {'.' * 200_000} {'9' * 5000}\norder = 4\nclues.c2 = 3\nequations = {quote}{equation}{quote}"
    (tmp_path / "p.toml").write_text(text, "utf-8")
    assert me.read_problem(tmp_path / "p.toml") == me.Problem(4, clues={"c2": 3}, equations=equation)
