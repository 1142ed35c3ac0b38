"""The pieces and the plans of the loops engine, on the table kernel."""

from magicenum.engines.base import LISTING, lazily
from magicenum.engines.loops.engine import ENGINE as LOOPS

ENGINE = LOOPS._replace(
    abilities=LISTING | {"sort"}, prepare=lazily("loops.offer", "prepare_table"), refusal=lambda _: None, teams={}
)
