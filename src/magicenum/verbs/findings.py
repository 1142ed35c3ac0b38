"""What the `check` command finds in a file, a batch at a time, as text, JSON or counts."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.analysis.correction import Correction
from magicenum.analysis.report import Report, Reports, class_counts, distinct_reports, explanation, faults, headline
from magicenum.analysis.verdict import Breach, Failure, Judge, Verdict
from magicenum.formats.exact import for_programs
from magicenum.formats.read import Source, read_batches, source_name
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError
from magicenum.model.families import Family
from magicenum.model.problem import Problem
from magicenum.verbs.check import reports_on

Presentation = Literal["text", "json", "counts", "nothing"]
_judge_of = lru_cache(16)(Judge)


class Findings(NamedTuple):
    all_hold: bool
    entries: list[str]
    """One for each grid, if text or JSON is wanted."""
    counts: dict[str, int]
    """How many grids have each property, if that is wanted."""


def against_families(batch: NDArray[Any], families: Sequence[Family], wanted: Presentation) -> Findings:
    reports = reports_on(batch, families)
    entries = _entries(reports, wanted == "json") if wanted in ("text", "json") else []
    return Findings(bool(reports), entries, class_counts(reports) if wanted == "counts" else {})


def against_rules(batch: NDArray[Any], rules: Problem, wanted: Presentation) -> Findings:
    verdicts = list(map(_judge_of(rules), batch.reshape(len(batch), -1).tolist()))
    entries = list(map(_json_record if wanted == "json" else str, verdicts)) if wanted in ("text", "json") else []
    counts = {"squares": len(verdicts), "failed": sum(not verdict for verdict in verdicts)}
    counts |= {name: sum(getattr(verdict, name) for verdict in verdicts) for name in ("normal", "repeats")}
    return Findings(all(verdicts), entries, counts)


def with_values(
    found: Findings, grids: NDArray[Any], expressions: Sequence[str], rules: Problem | None, wanted: Presentation
) -> Findings:
    """The findings on a batch, with the value of each expression; or in a summary, how often it has each."""
    from magicenum.verbs.evaluate import values_of

    columns = {text: values_of(text, grids, rules).tolist() for text in expressions}
    if wanted == "counts":
        tables = ((text, sorted(Counter(values).items())) for text, values in columns.items())
        return found._replace(counts=found.counts | {f"{text}: {key}": n for text, table in tables for key, n in table})
    entries = []
    for entry, values in zip(found.entries, zip(*columns.values(), strict=True), strict=False):
        shown = dict(zip(columns, values, strict=True))
        if wanted == "json":
            entries.append(json.dumps(json.loads(entry) | shown, default=for_programs))
        else:
            entries.append(entry + "".join(f"\n  {text}: {value}" for text, value in shown.items()))
    return found._replace(entries=entries)


def filled_batches(file: Source, shape: Shape | None, blank: str | None) -> Iterator[NDArray[Any]]:
    """The grids of a file, which must have some, and no blanks."""
    count = 0
    for batch in read_batches(file, shape=shape, blank=blank, fractions=True, letters=False):
        if np.ma.is_masked(batch):
            number = count + 1 + int(np.ma.getmaskarray(batch).reshape(len(batch), -1).any(axis=1).argmax())
            raise InputError(f"Square {number:,} in {source_name(file)} has blanks; `complete` fills them in.")
        count += len(batch)
        yield np.asarray(batch)
    if not count:
        raise InputError(f"There is no square in {source_name(file)}.")


def _entries(reports: Reports, as_json: bool) -> list[str]:
    """Reports that differ only in their failing lines are written once, and those lines are then added."""
    distinct, which = distinct_reports(reports)
    texts = [_json_record(report) if as_json else headline(report) for report in distinct]
    entries = [texts[index] for index in which]
    # To a cache, 0.5 and 1/2 are the same.
    json_failure = _json_failure if reports.least.dtype == object else _cached_json_failure
    for index, (failures, correction) in faults(reports, 0, len(reports)).items():
        if as_json:  # A record ends with its list of failures.
            change = f', "correction": {json_failure(correction)}' if correction else ""
            entries[index] = f"{entries[index].removesuffix(']}')}{', '.join(map(json_failure, failures))}]{change}}}"
        else:
            entries[index] += explanation(distinct[which[index]], failures, correction)
    return entries


def _json_record(found: Report | Verdict) -> str:
    record = vars(found) | {"failures": [failure._asdict() for failure in found.failures]}
    del record["correction"]
    change = {"correction": found.correction._asdict()} if found.correction else {}
    return json.dumps(record | change, default=for_programs)


def _json_failure(failure: Failure | Breach | Correction) -> str:
    return json.dumps(failure._asdict(), default=for_programs)


_cached_json_failure = lru_cache(1 << 12)(_json_failure)
