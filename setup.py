"""Builds the kernels: the hand-written ones in cython/, and those generated for the built-in problems."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

sys.path.insert(0, str(Path(__file__).parent / "src"))  # The generator runs before the package is installed.

from magicenum._native.targets import targets_for
from magicenum._native.toolchain import DIRECTIVES, FLAGS, KERNEL_FOLDERS, why_not_words

CYTHON = Path("cython")
INCLUDES = sorted(str(folder) for folder in CYTHON.iterdir() if folder.is_dir())
HEADERS = sorted(map(str, CYTHON.glob("*/*.h")))
LOOPS = CYTHON / "loops" / "loops.pyx"
"""It is generated. It comes first, as its compile is the longest."""
SOURCES = [LOOPS, *sorted(CYTHON.glob("*/*.pyx"))]
MACHINE = os.environ.get("_PYTHON_HOST_PLATFORM", os.uname().machine).rpartition("-")[2]
"""Python's variable is set for a cross-compile."""
VECTOR_MARK = "# Compiled once for each instruction set."


def extensions() -> Iterator[Extension]:
    for source in SOURCES:
        text = VECTOR_MARK if source == LOOPS else source.read_text(encoding="utf-8")
        is_vector = text.startswith(VECTOR_MARK)
        for target in targets_for(MACHINE, 64 if "cimport wide_lanes" in text else 32) if is_vector else ["portable"]:
            yield Extension(
                f"magicenum._native.{source.stem}{f'_{target}' if is_vector else ''}",
                [f"{source.stem}.c"],
                include_dirs=INCLUDES,
                extra_compile_args=FLAGS[target],
            )


class BuildKernels(build_ext):
    def run(self) -> None:
        """Cython translates each source once. Each target's module includes that C under a name of its own."""
        from magicenum.compiler.emit import table_steps
        from magicenum.compiler.generate import builtin_source

        self.parallel = self.parallel or os.cpu_count()
        staging = Path(self.build_temp) / "sources"
        staging.mkdir(parents=True, exist_ok=True)
        for source in SOURCES:
            text = builtin_source() if source == LOOPS else source.read_text(encoding="utf-8")
            write_if_changed(staging / source.name, text)
        write_if_changed(staging / "steps.pxi", table_steps())
        cythonize(
            [Extension(f"magicenum._native.{source.stem}", [str(staging / source.name)]) for source in SOURCES],
            include_path=[*INCLUDES, str(staging)],
            compiler_directives=DIRECTIVES,
            nthreads=self.parallel,
        )
        for module in self.extensions:
            name, translated = module.name.rpartition(".")[2], staging / module.sources[0]
            wrapper = staging / f"{name}_module.c"
            write_if_changed(wrapper, f'#define PyInit_{translated.stem} PyInit_{name}\n#include "{translated.name}"\n')
            module.sources, module.depends = [str(wrapper)], [str(translated), *HEADERS]
        super().run()
        self.ship_templates()

    def get_source_files(self) -> list[str]:
        return []  # MANIFEST.in has them.

    def ship_templates(self) -> None:
        """Compiling on demand needs these, and cython/ is not part of a wheel."""
        if not (self.inplace or self.editable_mode):
            for folder in KERNEL_FOLDERS:
                target = Path(self.build_lib, "magicenum", "_native", "cython", folder)
                shutil.copytree(CYTHON / folder, target, dirs_exist_ok=True)


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its date, and so is not compiled again."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    for fault in filter(None, map(why_not_words, ["CC", "CFLAGS", "CPPFLAGS", "LDFLAGS", "LDSHARED"])):
        sys.exit(fault)
    setup(ext_modules=list(extensions()), cmdclass={"build_ext": BuildKernels})
