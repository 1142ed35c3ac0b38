"""The compiled modules. Those with vector code are built for each instruction set, and the CPU decides which loads."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from magicenum._native.targets import TARGETS, targets_for
from magicenum.model.errors import InputError, quoted

_imported = cache(import_module)  # A stream asks for each batch.


def usable_instruction_sets() -> list[str]:
    """Those that this CPU can run, the fastest first."""
    from magicenum._native import cpu

    features = cpu.features()
    return [name for name in targets_for(os.uname().machine) if all(map(features.get, TARGETS[name].features))]


@cache
def instruction_set() -> str:
    """The one in use."""
    usable, asked = usable_instruction_sets(), os.environ.get("MAGICENUM_KERNEL", "").strip().lower()
    if asked in ("", "auto"):
        return usable[0]
    if asked not in TARGETS:
        raise InputError(f"MAGICENUM_KERNEL must be auto or one of {', '.join(TARGETS)}, not {quoted(asked)}.")
    if asked not in usable:
        raise InputError(f"MAGICENUM_KERNEL is {asked}, which this CPU cannot run; it has {', '.join(usable)}.")
    return asked


def load(name: str, target: str | None = None) -> ModuleType:
    """The build of NAME.pyx for this CPU, or for the given instruction set."""
    return _imported(f"{__name__}.{name}_{target or instruction_set()}")
