"""The stored formats: checkpoints and shards' records, as docs/long-runs.md describes them.

Every release must read every version here, so these functions spell each field out.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

from magicenum.model.cells import cell_name
from magicenum.model.errors import InputError
from magicenum.model.problem import Problem, is_plain
from magicenum.search.counting import Tally
from magicenum.search.sharing.cut import Cut, digest

Record = dict[str, Any]

VERSION = 1
CHECKPOINT, SHARD = "magicenum-checkpoint", "magicenum-shard"
_FIELDS = {
    CHECKPOINT: {"problem", "task", "shard", "cut", "finished", "complete"},
    SHARD: {"problem", "task", "shard", "cut", "count", "counts"},
}


def sealed(format: str, fields: Record) -> Record:
    record = {"format": format, "version": VERSION, **fields}
    return {**record, "checksum": digest(record)}


def checked(record: object, formats: Sequence[str], source: str) -> Record:
    """The record, if it is whole. `source` begins the sentence of an error."""
    kind = "checkpoint" if formats[0] == CHECKPOINT else "shard's record"
    if not isinstance(record, dict) or record.get("format") not in formats:
        raise InputError(f"{source} is damaged, or is not a {kind}.")
    if type(version := record.get("version")) is int and version > VERSION:
        raise InputError(f"{source} has format version {version}, which needs a later release of magicenum.")
    content = {key: value for key, value in record.items() if key != "checksum"}
    if record.get("checksum") != digest(content) or not _FIELDS[record["format"]] <= record.keys():
        raise InputError(f"{source} is damaged: its checksum does not match.")
    return record


def heading(problem: Problem, task: Record, shard: tuple[int, int]) -> Record:
    """What is being searched for."""
    described = {
        "shape": list(problem.shape),
        "families": sorted(problem.families),
        "values": _runs(problem.values or ()),
        "repeats": problem.repeats,
        "sum": None if is_plain(problem) else problem.sum,
        "clues": {cell: _runs(values) for cell, values in problem.clues.items()},
        "equations": sorted("".join(text.split()) for text in problem.equations),
    }
    return {"problem": described, "task": task, "shard": list(shard)}


def count_task(problem: Problem, unique: bool, by: int | None) -> Record:
    name = None if by is None else "S" if by == problem.size else cell_name(by)
    return {"command": "count", "unique": bool(unique), "by": name}


def difference(found: Record, wanted: Record) -> str | None:
    """How two records differ in what they search for, as the end of a sentence."""
    if keys := [key for key, value in wanted["problem"].items() if found["problem"].get(key) != value]:
        return f"is from another problem, which differs in its {' and '.join(keys)}"
    if found["task"]["command"] != wanted["task"]["command"]:
        return f"is from a {found['task']['command']}, not a {wanted['task']['command']}"
    if keys := [f"--{key}" for key, value in wanted["task"].items() if found["task"].get(key) != value]:
        return f"is from a {found['task']['command']} that differs in {' and '.join(keys)}"
    return None


def cut_fields(cut: Cut) -> Record:
    if cut.algorithm != "loops":
        return {"algorithm": cut.algorithm, "digest": cut.digest}
    return {
        "algorithm": cut.algorithm,
        "goal": cut.goal,
        "loops": [cell_name(cell) for cell in cut.loops],
        "split": None if cut.split is None else cell_name(cut.split),
        "depth": cut.depth,
        "seats": list(cut.seats),
        "digest": cut.digest,
    }


def read_cut(fields: Record) -> Cut:
    if fields["algorithm"] != "loops":
        return Cut(fields["algorithm"], digest=fields["digest"])
    loops = tuple(int(cell[1:]) - 1 for cell in fields["loops"])
    split = None if fields["split"] is None else int(fields["split"][1:]) - 1
    return Cut("loops", fields["goal"], loops, split, fields["depth"], tuple(fields["seats"]), fields["digest"])


def tally_fields(tally: Mapping[Any, int]) -> Record:
    counts = sorted((value, times) for value, times in tally.items() if value is not None and times)
    return {"count": sum(tally.values()), "counts": {str(value): times for value, times in counts}}


def read_tally(record: Record) -> Tally:
    if record["task"]["by"] is None:
        return {None: record["count"]}
    return {Fraction(value) if "/" in value else int(value): times for value, times in record["counts"].items()}


def _runs(values: Sequence[int]) -> list[list[int]]:
    """Ascending values as [first, last] runs."""
    runs = ([value for _, value in run] for _, run in groupby(enumerate(values), lambda entry: entry[1] - entry[0]))
    return [[run[0], run[-1]] for run in runs]
