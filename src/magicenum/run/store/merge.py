"""Adds up the records of shards, if and only if they make one whole search."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from magicenum.algebra.residues import Recipe
from magicenum.engines.base import Counts
from magicenum.formats.decoding import text_of_bytes
from magicenum.formats.files import PathLike, is_standard_stream, opened_input
from magicenum.model.errors import InputError
from magicenum.run.store.earlier import first_release, known_fault
from magicenum.run.store.records import (
    CHECKPOINT,
    SHARD,
    Record,
    checked,
    difference,
    read_counts,
    read_residues,
)

_MOST_NAMED = 20


class KnownFault(NamedTuple):
    """A known fault of an earlier release could have touched this record."""

    source: str
    record: Record
    fault: str


class Merged(NamedTuple):
    counts: Counts
    unique: bool
    by: list[str]
    shards: int
    doubt: KnownFault | None


class _Entry(NamedTuple):
    source: str
    record: Record


def merge_files(paths: Sequence[PathLike]) -> Merged:
    """Every fault is named at once, so that one round of reruns mends them all."""
    if not paths:
        raise InputError("There are no shards' records to merge.")
    entries: list[_Entry] = []
    faults: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        source = "standard input" if is_standard_stream(path) else repr(str(path))
        try:
            entries += [_Entry(source, record) for record in _records(path)]
        except InputError as error:
            faults[str(error).strip(" .")].append(source)

    # The odd ones out are those that differ from the most.
    kinds = Counter(_kind(entry.record) for entry in entries)
    usual = max(entries, key=lambda entry: kinds[_kind(entry.record)], default=None)
    by_shard: dict[int, list[_Entry]] = defaultdict(list)
    for entry in entries:
        assert usual
        if fault := _misfit(entry.record, usual):
            faults[fault].append(entry.source)
        else:
            by_shard[entry.record["shard"][0]].append(entry)

    causes = [f"{'each of ' * (len(sources) > 1)}{_listed(sources)} {fault}" for fault, sources in faults.items()]
    causes += _doubled_and_missing(by_shard, usual.record["shard"][1]) if usual else []
    if causes:
        raise InputError(f"There is no total: {'; '.join(causes)}.")
    assert usual
    total: Counter[Any] = Counter()
    residues: Counter[Any] = Counter()
    for entry in entries:
        total.update(read_counts(entry.record))
        residues.update(read_residues(entry.record))
    if "residues" in usual.record:
        total.update(Recipe.from_fields(usual.record["cut"]).counts(residues))
    task = usual.record["task"]
    by = [task["by"]] if isinstance(task["by"], str) else task["by"] or []
    return Merged(total, task["unique"], by, len(entries), _doubt(entries))


def _doubt(entries: list[_Entry]) -> KnownFault | None:
    """The records are of one job, so the lowest shard from each release speaks for the rest."""
    from_the_last = sorted(entries, key=lambda entry: entry.record["shard"], reverse=True)
    lowest = {first_release(entry.record): entry for entry in from_the_last}
    return next((KnownFault(*entry, fault) for entry in lowest.values() if (fault := known_fault(entry.record))), None)


def _records(path: PathLike) -> Iterator[Record]:
    """A file may hold any number, each on a line or laid out over many. Errors lack their subject."""
    text = _text(path).strip()
    if not text:
        raise InputError("is empty")
    decoder, place = json.JSONDecoder(), 0
    while place < len(text):
        try:
            parsed, place = decoder.raw_decode(text, place)
        except (ValueError, RecursionError):
            parsed = None
        record = checked(parsed, [SHARD, CHECKPOINT], "")
        if record["task"]["command"] != "count":
            raise InputError("is the checkpoint of a stream, not of a count")
        if record["format"] == CHECKPOINT and not record["complete"]:
            raise InputError("is the checkpoint of a count that has not finished")
        yield record
        while text[place : place + 1] in (" ", "\t", "\r", "\n", "\ufeff"):
            place += 1


def _text(path: PathLike) -> str:
    try:
        with opened_input(path) as file:
            # A file of squares among the records, as after `merge *`, is not read to its end.
            data = file.read(1 << 12)
            data += file.read() if b"{" in data or is_standard_stream(path) else b""
    except OSError as error:
        raise InputError(f"cannot be read ({str(error.strerror).lower()})") from None
    return text_of_bytes(data)


def _kind(record: Record) -> str:
    return json.dumps([record["problem"], record["task"], record["shard"][1], record["cut"]], sort_keys=True)


def _misfit(record: Record, usual: _Entry) -> str | None:
    if reason := difference(record, usual.record):
        return f"{reason} from {usual.source}"
    if record["shard"][1] != usual.record["shard"][1]:
        return f"is cut differently, into {record['shard'][1]} shards and not {usual.record['shard'][1]}"
    if record["cut"] != usual.record["cut"]:
        engine = usual.record["cut"]["algorithm"]
        advice = f" (count it again with --engine {engine[:20]})" if engine != record["cut"]["algorithm"] else ""
        return f"is cut differently from {usual.source}, by another engine or release{advice}"
    return None


def _doubled_and_missing(by_shard: dict[int, list[_Entry]], shards: int) -> list[str]:
    doubled = [
        f"{index} ({_listed([entry.source for entry in entries])})"
        for index, entries in sorted(by_shard.items())
        if len(entries) > 1
    ]
    gaps = [(low + 1, high - 1) for low, high in pairwise([-1, *sorted(by_shard), shards]) if high - low > 1]
    missing = ",".join(str(first) if first == last else f"{first}-{last}" for first, last in gaps)
    causes = []
    # The missing ones are all named, in the form that Slurm's --array takes.
    for names, number, fault in (
        (_listed(doubled), len(doubled), "doubled"),
        (missing, shards - len(by_shard), "missing"),
    ):
        if number:
            causes.append(f"of {shards}, {f'shard {names} is' if number == 1 else f'shards {names} are'} {fault}")
    return causes


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
