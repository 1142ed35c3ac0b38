"""The compiled modules. Those with vector code are built twice, and the CPU decides which one loads."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from magicenum.model.errors import InputError, quoted


@cache
def instruction_set() -> str:
    """The variant in use: avx2 or portable."""
    from magicenum._native import cpu

    asked = os.environ.get("MAGICENUM_KERNEL", "").strip().lower()
    if asked not in ("", "auto", "portable"):
        raise InputError(f"MAGICENUM_KERNEL must be 'portable' or 'auto', not {quoted(asked)}.")
    return "avx2" if asked != "portable" and cpu.has_avx2() else "portable"


def load(name: str, variant: str | None = None) -> ModuleType:
    """The build of NAME.pyx for this CPU, or for the given instruction set."""
    return import_module(f"{__name__}.{name}_{variant or instruction_set()}")
