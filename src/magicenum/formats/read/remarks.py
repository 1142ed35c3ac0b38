"""The few whole phrases in which a remark states a sum, a product, an order or values; and its labels and dates.

The patterns take 10 ms to compile, so that is left to their first use.
"""

import re
from contextlib import suppress

from magicenum.formats.read.cells import CURRENCY, UNIT, parse_cell
from magicenum.formats.read.rows import SUM_NAME, LineError, Number, Remark, is_number
from magicenum.model.errors import InputError, quoted

MAX_REMARK = 10_000  # Characters.

_NUMBER = (
    rf"[-−–]?{CURRENCY}?(?>(?:[0-9]+ )?[0-9]+/[0-9]+|[0-9]*[¼-¾⅐-⅞]|[0-9]{{1,3}}(?: 0[0-9]{{2}})+"
    rf"|[0-9]+(?:(?(cell)\.|[.,])[0-9]+)*)(?: ?{UNIT}(?!\w))?"
)
_START = r"(?:^|(?<=[.,;:!(#%/{\t])|(?<=\s\s)|(?<= [-–—] )|(?<=\bwith )|(?<=\band )|(?=\bmagic)) ?"
_END = r"(?=[\s,;]*$|[.,;:!)}]+\s|[.!)}]|\t|\s\s| [-–—(] ?\D| (?:and|using|with|so|in (?:each|every|all|any))\b)"
_LINE = r"(?:(?:main |long )?diagonal|row|column|line)s?"
_LINES = rf"(?:each|every|all(?: the)?|the) {_LINE}(?:(?:,|,? and|,? or) (?:each |every |both |the )?{_LINE})*"
_IS = r"(?:(?P<cell>:?,+)|(?: (?:must|should|is|of|be|equals|[-–—](?= )))*[\s:=;|]+)"
_STATED = rf"{_START}(?:(?:the|a) )?(?:{SUM_NAME}|(?-i:[SMΣ])(?= ?=))(?: \(\w\))?(?: (?:of|in|for) {_LINES})?"
_ADDS_UP = (
    rf"\b{_LINES}(?: all)?(?: (?:must|should|will|has to|have to))?(?: all)?"
    r" (?:add(?:s|ing)?(?: up)? to|sums?(?: up)? to|totals?|equals?|makes?|(?:has|have) (?:a|the) (?:sum|total))"
)
_SUM = rf"(?i)(?:{_STATED}|{_ADDS_UP}){_IS}(?:(?P<sum>{_NUMBER}){_END}|(?P<slip>[0-9]+[oOlI][0-9]*)\b)"
_PRODUCT = (
    rf"(?i)(?:{_START}(?:the )?(?:magic )?product(?: (?:of|in|for) {_LINES})?"
    rf"|\b{_LINES}(?: must| should)? multipl(?:y|ies) to)"
    rf"{_IS}(?P<product>{_NUMBER}){_END}"
)
_LINE_SUMS = (
    rf"(?i)\s*(?:(?:{_LINE} )?(?:sum|total)s?|(?:anti)?diagonals?|rows|columns) ?[:=]"
    r"((?:[,;]?\s+-?[0-9]+(?:\.[0-9]+)?)+)\s*"
)
_ORDER = (  # Not `with 3×3 squares`, nor `each 2×2 block`.
    rf"(?i){_START}(?<!with )(?<!and )(?:(?:order|size|n)[ :=]+(?P<order>[0-9]{{1,9}})"
    rf"|(?:an? |the )?(?P<side>[0-9]{{1,9}}) ?[x×] ?(?P=side)(?: magic)?(?: squares?| grid| puzzle)?){_END}"
)
_VALUES = (
    rf"(?i)(?:(?:{_START}(?:use|place|put|arrange)|\busing|\bwith)(?: each of| all| only)?(?: the)?"
    rf"(?: (?P<kind>odd|even|prime)| whole| consecutive)?(?: numbers| digits| integers)?:?"
    rf"|{_START}(?:numbers to use|values):)"
    r"(?: from)? (?:(?P<low>[-−]?[0-9]{1,15})(?: to | through | ?[-–] ?|\.\.)(?P<high>[-−]?[0-9]{1,15})"
    r"|(?P<list>[-−]?[0-9]{1,15}(?:(?:,? and |, ?| )[-−]?[0-9]{1,15}){2,}+))"
    rf"(?:{_END}|(?= (?:once|exactly|each|only|to (?:fill|make|complete)|in(?:to)? the)\b))"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = (
    r"(?i)(?<![0-9/.-])[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?![0-9/-])|(?<![0-9:])[0-9]{1,2}(?::[0-9]{2}){1,2}(?:\.[0-9]+)?(?![0-9:])"
    rf"|\b(?:[0-9]{{1,2}} +{_MONTH}|{_MONTH}(?: +[0-9]{{1,2}},?)?) +[0-9]{{4}}\b"
)
_LABEL = (
    r"(?i)(?:\b(?:puzzle|square|problem|question|exercise|example|solution|page|(?:work)?sheet"
    r"|level|grade|year|class|week|order|no\.)"
    r" ?#?|[#№] ?|\b(?-i:[A-Za-z]+))[0-9]+(?:(?: of | ?/ ?)[0-9]+)?|^\W*(?:\w+ )?[0-9]+(?:[:)]|\.(?![0-9])| ?[-=*]{3})"
    r"|[0-9]+ *(?:[x×]|by|of) *[0-9]+|[0-9]+(?:st|nd|rd|th)\b"
)
_ANY_NUMBER = rf"(?P<cell>(?!))?(?:(?<=\w)(?![-−–])|(?<!\w))(?:[0-9]{{1,3}}(?: [0-9]{{3}})+(?![0-9])|{_NUMBER})"


def remark_of(text: str, line: int) -> Remark:
    if not re.search("[0-9¼-¾⅐-⅞]", text):
        return Remark(line)
    if len(text) > MAX_REMARK:
        raise LineError(line, f"a line with words and numbers may have up to {MAX_REMARK:,} characters")
    text = re.sub(r"\$([^$\s]+)\$|[*\"]|\\[a-z]+", r"\1", text).strip(" ,;|")
    if (several := re.fullmatch(_LINE_SUMS, text)) and not re.fullmatch(_SUM, text):
        return Remark(line, _numbers(re.split(r"[\s,;]+", several[1])))
    sums, order, values = list(re.finditer(_SUM, text)), re.search(_ORDER, text), re.search(_VALUES, text)
    if slip := next((match["slip"] for match in sums if match["slip"]), None):
        raise LineError(line, f"the sum {quoted(slip)} is not a number")
    product = re.search(_PRODUCT, text)
    for phrase in (_SUM, _PRODUCT, _VALUES, DATE, _ORDER, _LABEL):
        text = re.sub(phrase, " ", text)
    return Remark(
        line,
        _numbers([match["sum"] for match in sums]),
        int(order["order"] or order["side"]) if order else None,
        _values_in(values) if values else None,
        _numbers([match[0] for match in re.finditer(_ANY_NUMBER, text)]),
        next(iter(_numbers([product["product"]] if product else [])), None),
    )


def states_something(remark: Remark) -> bool:
    return bool(remark.sums or remark.order or remark.values or remark.product)


def _numbers(texts: list[str]) -> list[Number]:
    found: list[Number] = []
    for text in filter(None, texts):
        with suppress(InputError):  # Too long to be a sum.
            cells = [parse_cell(text, None)]
            cells = cells if is_number(cells[0]) else [parse_cell(part, None) for part in re.split("[,./]", text)]
            found += filter(is_number, cells)  # type: ignore[arg-type]
    return found


def _values_in(match: re.Match[str]) -> str:
    if match["list"]:
        return ",".join(re.findall("[-−]?[0-9]+", match["list"]))
    kind = {"odd": "odd:", "even": "even:", "prime": "primes:"}.get((match["kind"] or "").lower(), "")
    return f"{kind}{match['low']}..{match['high']}"
