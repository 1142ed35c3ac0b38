"""How Cython sources are compiled, at install time and on demand alike."""

from pathlib import Path

from magicenum._native.targets import TARGETS

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    # These two only add C code that nothing uses, and time to compile it.
    "binding": False,
    "auto_pickle": False,
}

# Without fused multiply-adds, seeded results are the same on every CPU.
_COMMON_FLAGS = ["-O2", "-ftree-vectorize", "-ffp-contract=off", "-g0", "-Wno-psabi", "-Wno-unused-function"]
FLAGS = {
    name: [*_COMMON_FLAGS, f'-DTARGET_HEADER="{name}.h"', *(f"-m{feature}" for feature in target.features)]
    for name, target in TARGETS.items()
}

KERNEL_FOLDERS = ("common", "loops", "simd")
"""The parts of cython/ that a generated kernel is made from."""


def cython_folder() -> Path:
    """The folder that holds those: the copy in an installed package, or cython/ in a checkout."""
    installed = Path(__file__).with_name("cython")
    return installed if installed.is_dir() else Path(__file__).parents[3] / "cython"
