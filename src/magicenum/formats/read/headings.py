"""Telling words from rows, and reading the sum and the order that words state."""

import re
from contextlib import suppress

from magicenum.formats.numerals import parse_numeral
from magicenum.formats.read.rows import Heading
from magicenum.model.errors import InputError

BLANK = re.compile(r"_+|\.\.?|\?+|\*|--|<>|<?NA>?|(?i:null|none|nan)")

_LOOKED_AT = 300  # Characters.
_TOKEN = re.compile(r"(?i:#?n/a|#div)|[^\s,;|&/\"'$]+")
_CELL_LIKE = re.compile(
    rf"[-−–+*]*[0-9.¼-¾⅐-⅞]+(?:[eE][-+]?[0-9]+)?\**|-?(?i:inf|infinity|#?n/a)|#[A-Z]+[!?]?|{BLANK.pattern}"
)
_LETTER = r"(?:[^\W\d_¼-¾⅐-⅞]|[\udc80-\udcff])"  # Surrogates are the letters of a code page.
_ANY_LETTER, _WORD = re.compile(f"{_LETTER}|#"), re.compile(_LETTER * 2)
_NOT_A_ROW = re.compile(
    r"[0-9]+ ?[x×] ?[0-9]+"  # 4 x 4
    r"|[0-9]+[.):]|[-=*]{3,} ?[0-9]+ ?[-=*]{3,}"  # 12. or --- 12 ---
    r"|[^\W\d]{3,} [0-9]+ ?/ ?[0-9]+"  # Solution 1 / 8
    r"|[0-9]+([-/.])[0-9]+\1[0-9]+(?:[ T][0-9:.Z]+)?[\s,;]*"  # A date
)
STATED_SUM = re.compile(
    r"(?<![^\W_])(?:magic[ _-]?(?:number|sum|constant|total)|sum|(?:sums|totals)(?= ?[:=,;\t]| to)|(?<=[a-z] )totals"
    r"|total|constant|target|add(?:s|ing)?(?: up)? to|summe|somme|suma|soma|somma|constante|(?-i:[SMΣ])(?= ?=))"
    r"(?: \(\w\)| (?:of|in|for) (?:each|every|all|the)[a-z ,]{0,40}?)?"
    r"(?: (?:must|should|is|of|up|to|be|equals?|[-–—](?= )))*"
    r"(?:(?P<cell>:?,+)|[\s:=;|,\"'*$]+)"
    r"(?P<sum>(?>[-−–]?(?:(?:[0-9]+ )?[0-9]+/[0-9]+|[0-9]*[¼-¾⅐-⅞]|[0-9]+(?:(?(cell)\.|[.,])[0-9]+)*)))"
    r"(?! ?(?:to|[-–x×]|\.\.) ?[0-9]| (?:squares?|solutions?|puzzles?|marks|points|numbers|cells|of)\b)",
    re.IGNORECASE,
)
INSTRUCTION = re.compile(r"\s*(?:use|using|fill|place|put|arrange|numbers to use)\b[^_]*$", re.IGNORECASE)
_STATED_ORDER = re.compile(r"(?:^|[\s;{'\"])(?:n|N|order|size)['\"]? ?(?:=|:|be) ?([0-9]{1,9})\b")


def is_title(text: str) -> bool:
    """Whether this is prose. A row with a slip in it is not, so that it is refused and never skipped."""
    text = text[:_LOOKED_AT]
    if _NOT_A_ROW.fullmatch(text.strip()) or INSTRUCTION.match(text):
        return True
    if not _ANY_LETTER.search(text):
        return False
    tokens = _TOKEN.findall(text)
    cells = sum(bool(_CELL_LIKE.fullmatch(token)) for token in tokens)
    return not cells or (
        2 * cells <= len(tokens) and any(_WORD.search(token) for token in tokens if not BLANK.fullmatch(token))
    )


def heading_of(text: str) -> Heading:
    text = text[:_LOOKED_AT]
    sums = []
    if re.search("(?i)s[uo]m|total|const|target|add|number|=", text):  # Far quicker than the search below.
        with suppress(InputError):
            sums = [parse_numeral(match["sum"]) for match in STATED_SUM.finditer(text)]
    order = _STATED_ORDER.search(text)
    return Heading([total for total in sums if total is not None], int(order[1]) if order else None)
