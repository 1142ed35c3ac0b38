"""Builds the kernels: the hand-written ones in cython/, and those generated for the built-in problems."""

import os
import platform
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

sys.path.insert(0, str(Path(__file__).parent / "src"))  # The generator runs before the package is installed.

from magicenum._native.toolchain import DIRECTIVES, FLAGS, KERNEL_FOLDERS

CYTHON = Path("cython")
INCLUDES = sorted(str(folder) for folder in CYTHON.iterdir() if folder.is_dir())
LOOP_TEMPLATE = CYTHON / "loops" / "module.pyx.j2"
VECTOR_MARK = "# Compiled once for each instruction set."
VARIANTS = ["portable", "avx2"] if platform.machine().lower() in ("x86_64", "amd64") else ["portable"]


def extension(name: str, source: Path, variant: str) -> Extension:
    return Extension(
        f"magicenum._native.{name}",
        [str(source)],
        include_dirs=INCLUDES,
        extra_compile_args=FLAGS[variant],
    )


def extensions() -> Iterator[Extension]:
    for variant in reversed(VARIANTS):  # The longest compile starts first.
        yield extension(f"loops_{variant}", LOOP_TEMPLATE, variant)
    for source in sorted(CYTHON.glob("*/*.pyx")):
        if source.read_text(encoding="utf-8").startswith(VECTOR_MARK):
            yield from (extension(f"{source.stem}_{variant}", source, variant) for variant in VARIANTS)
        else:
            yield extension(source.stem, source, "portable")


class BuildKernels(build_ext):
    def run(self) -> None:
        self.parallel = self.parallel or os.cpu_count()
        staging = Path(self.build_temp) / "sources"
        staging.mkdir(parents=True, exist_ok=True)
        for module in self.extensions:
            # Cython names its output after the source, so each variant needs a copy of its own.
            source = staging / f"{module.name.rpartition('.')[2]}.pyx"
            write_if_changed(source, cython_source(module))
            module.sources = [str(source)]
        translated = cythonize(
            self.extensions,
            include_path=INCLUDES,
            compiler_directives=DIRECTIVES,
            nthreads=self.parallel,
        )
        for module, result in zip(self.extensions, translated, strict=True):
            module.sources, module.depends = result.sources, result.depends
        super().run()
        self.ship_templates()

    def ship_templates(self) -> None:
        """Compiling on demand needs these, and cython/ is not part of a wheel."""
        if not (self.inplace or self.editable_mode):
            for folder in KERNEL_FOLDERS:
                target = Path(self.build_lib, "magicenum", "_native", "cython", folder)
                shutil.copytree(CYTHON / folder, target, dirs_exist_ok=True)


def cython_source(module: Extension) -> str:
    (source,) = map(Path, module.sources)
    if source != LOOP_TEMPLATE:
        return source.read_text(encoding="utf-8")
    from magicenum.compiler.generate import builtin_source

    return builtin_source(variant=module.name.rpartition("_")[2])


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its date, and so is not compiled again."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    setup(ext_modules=list(extensions()), cmdclass={"build_ext": BuildKernels})
