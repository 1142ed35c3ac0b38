"""Compiles a Plan on demand, and keeps the result in the user's cache.

A kernel is built in a private folder and published by renaming, so no lock is needed and a killed
compile leaves nothing that could be loaded. Its file name carries a checksum of its contents.
"""

import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from magicenum._native import instruction_set
from magicenum._native.toolchain import DIRECTIVES, FLAGS, KERNEL_FOLDERS, cython_folder, why_not_words
from magicenum.compiler.holding import Compiled, Style
from magicenum.compiler.plan import Plan
from magicenum.model.errors import EnvironmentFailure, MagicEnumError, TooLargeError

MAX_CELLS = 64
_PACKAGE = Path(__file__).parents[1]
_KERNELS_KEPT = 200
_ABANDONED_AFTER_SECONDS = 3600
# Half of Cython's time would go on garbage, and on making a scanner for names in every alphabet of Unicode.
_CYTHON = """
import gc, os, runpy
gc.disable()
from Cython.Compiler import Lexicon
Lexicon.unicode_start_ch_any = Lexicon.unicode_continuation_ch_any = "_"
Lexicon.unicode_start_ch_range, Lexicon.unicode_continuation_ch_range = "AZaz", "09"
runpy.run_module("cython", run_name="__main__")
os._exit(0)
"""
_loaded: dict[str, Compiled] = {}


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("MAGICENUM_CACHE")
    return (Path(chosen).expanduser() if chosen else user_cache_path("magicenum")).absolute()


def c_compiler() -> list[str] | None:
    """The command that compiles C here: $CC if it is set, else Python's own compiler or cc."""
    if why_not_words("CC"):
        return None
    for command in [os.environ["CC"]] if os.environ.get("CC") else [sysconfig.get_config_var("CC") or "cc", "cc"]:
        words = shlex.split(command)
        if words and (program := shutil.which(words[0])):
            return [os.path.abspath(program), *words[1:]]  # noqa: PTH100 (a link's own name can select the tool)
    return None


@cache
def generator_hash() -> str:
    """A digest of everything that decides what a problem's kernel looks like."""
    files = [path for folder in KERNEL_FOLDERS for path in sorted((cython_folder() / folder).iterdir())]
    for package in ("model", "algebra", "compiler"):
        files += sorted(path for path in (_PACKAGE / package).rglob("*") if path.suffix in (".py", ".toml"))
    return _digest(b"".join(path.read_bytes() for path in files))


def why_not_compiled(cells: int) -> MagicEnumError | None:
    """What would keep a kernel for a grid of this size from being compiled here."""
    if cells > MAX_CELLS:
        return TooLargeError(f"Compiled kernels have at most {MAX_CELLS} cells, not {cells}; use --engine table.")
    if c_compiler() is None:
        return EnvironmentFailure(
            why_not_words("CC")
            or "This needs a C compiler and none was found: install GCC or Clang "
            "(apt install build-essential, or xcode-select --install), or name one in CC."
        )
    return None


def load_kernel(plan: Plan, style: Style) -> Compiled:
    if error := why_not_compiled(plan.size):
        raise error
    compiler = c_compiler() or []
    name = f"kernel_{_cache_key(plan, style, compiler)}"
    if name not in _loaded:
        _loaded[name] = _load_cached(name) or _build(name, plan, style, compiler)
    return _loaded[name]


def _cache_key(plan: Plan, style: Style, compiler: list[str]) -> str:
    from Cython import __version__ as cython_version

    program = Path(compiler[0]).stat()
    tools = (compiler, program.st_size, program.st_mtime_ns, cython_version, sysconfig.get_config_var("SOABI"))
    # Allowed values and bounds are passed at run time; only which cells have them is compiled in.
    logic = (plan._replace(allowed={}, bounds=()), sorted(plan.restricted), style)
    return _digest(repr((generator_hash(), DIRECTIVES, FLAGS[instruction_set()], tools, logic)).encode())


def _load_cached(name: str) -> Compiled | None:
    with suppress(OSError):
        for path in cache_folder().glob(f"{name}.*.so"):
            with suppress(OSError, ImportError):
                # Loading a damaged library can crash the process, so it is checked first.
                if path.name == _entry_name(name, path):
                    return _import_kernel(name, path)
                path.unlink()
    return None


def _build(name: str, plan: Plan, style: Style, compiler: list[str]) -> Compiled:
    from magicenum.compiler.emit import emit

    source = emit({"search": plan}, style)
    try:
        with _private_folder() as folder:
            library = _compile(Path(folder), name, source, compiler)
            kernel = _import_kernel(name, library)
            with suppress(OSError):  # Without a cache the kernel still serves this process.
                library.replace(cache_folder() / _entry_name(name, library))
                _tidy_cache()
            return kernel
    except (OSError, ImportError) as error:
        raise EnvironmentFailure(f"A kernel could not be built ({error}); --engine table needs none.") from error


def _private_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix="building-", dir=cache_folder(), ignore_cleanup_errors=True)
    except OSError:
        return tempfile.TemporaryDirectory(prefix="magicenum-", ignore_cleanup_errors=True)


def _compile(folder: Path, name: str, source: str, compiler: list[str]) -> Path:
    headers = Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").exists():
        raise EnvironmentFailure("This needs Python's C headers and they are missing: install python3-dev.")
    (folder / f"{name}.pyx").write_text(source, encoding="utf-8")
    includes = [f"-I{cython_folder() / part}" for part in KERNEL_FOLDERS]
    directives = [f"--directive={directive}={value}" for directive, value in DIRECTIVES.items()]
    linking = ["-shared", "-fPIC", *(["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else [])]
    _run("Cython", [sys.executable, "-c", _CYTHON, *includes, *directives, f"{name}.pyx"], folder)
    _run(
        "The C compiler",
        [*compiler, *FLAGS[instruction_set()], *linking, *includes, f"-I{headers}", f"{name}.c", "-o", "new.so"],
        folder,
    )
    return folder / "new.so"


def _run(tool: str, command: list[str], folder: Path) -> None:
    options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, errors="replace", process_group=0, **options) as process:
        try:
            complaints = None
            while complaints is None:  # In short waits, as only running code can be interrupted.
                with suppress(subprocess.TimeoutExpired):
                    _, complaints = process.communicate(timeout=0.05)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        lines = complaints.strip().splitlines() or [f"exit status {process.returncode}"]
        cause = next((line for line in lines if "error:" in line), lines[-1])
        raise EnvironmentFailure(f"{tool} failed on a kernel ({cause.strip()}); --engine table needs none.")


def _import_kernel(name: str, path: Path) -> Compiled:
    kernel: Compiled = _import_module(name, path).KERNELS["search"]
    return kernel


def _import_module(name: str, path: Path) -> ModuleType:
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _tidy_cache() -> None:
    for folder in cache_folder().glob("building-*"):
        if folder.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    for path in sorted(cache_folder().glob("kernel_*.so"), key=lambda path: path.stat().st_mtime)[:-_KERNELS_KEPT]:
        path.unlink()


def _entry_name(name: str, library: Path) -> str:
    return f"{name}.{_digest(library.read_bytes())}.so"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
