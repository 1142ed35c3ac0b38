"""Normaliz, in processes of its own: only so can it be stopped at once, and be held to a limit on memory."""

import marshal
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from magicenum.algebra.generating import GeneratingFunction, shortened
from magicenum.control import TICK_SECONDS, Control
from magicenum.engines.cone import worker
from magicenum.engines.cone.engine import NOT_INSTALLED
from magicenum.engines.cone.region import Form, Polyhedron
from magicenum.model.errors import EnvironmentFailure, TooLargeError


class Normaliz(NamedTuple):
    control: Control
    memory: int
    """For each process."""
    threads: int = 1

    def rays(self, polyhedra: Sequence[Polyhedron], seconds: float | None) -> list[list[Form]]:
        """Of the cone over each. A ray's last entry is the multiple of the constants, so that a vertex has one."""
        cones = []
        for polyhedron in polyhedra:
            level = (*[0] * (polyhedron.size + 1), 1)
            inequalities, equations = [*polyhedron.inequalities, level], [*polyhedron.equations]
            cones.append(_listed(inequalities=inequalities, equations=equations + [level] * polyhedron.is_cone))
        return [list(map(tuple, rays)) for rays in self._results("ExtremeRays", cones, seconds)]

    def functions(self, polyhedra: Sequence[Polyhedron]) -> list[GeneratingFunction]:
        """For each, the number of lattice points by n."""
        cones = []
        for polyhedron in polyhedra:
            equations, inequalities = polyhedron
            grading = [(*[0] * polyhedron.size, 1)]
            if polyhedron.is_cone:
                cones.append(_homogeneous(polyhedron, polyhedron.size + 1) | _listed(grading=grading))
            else:
                cones.append(_listed(inhom_equations=equations, inhom_inequalities=inequalities, grading=grading))
        # Normaliz's denominators have the common multiple of the rays' degrees, which makes them far too long to add.
        return [
            shortened(GeneratingFunction(tuple(above), tuple(below), shift), degrees)
            for above, below, shift, degrees in self._results("HilbertSeries", cones)
        ]

    def basis(self, cone: Polyhedron) -> list[list[int]]:
        """The Hilbert basis of a cone in which n has no part."""
        basis: list[list[int]] = self._results("HilbertBasis", [_homogeneous(cone, cone.size)])[0]
        return basis

    def _results(self, goal: str, cones: list[dict[str, Any]], seconds: float | None = None) -> list[Any]:
        """Many cones are dealt to processes, as threads gain little on a small one."""
        if not cones:
            return []
        if not ((spec := find_spec("PyNormaliz")) and spec.origin):
            raise EnvironmentFailure(NOT_INSTALLED)
        count = min(self.threads, len(cones))
        folder = str(Path(spec.origin).parents[bool(spec.submodule_search_locations)])
        settings = (os.getpid(), folder, self.threads // count, self.memory, seconds or 0, goal)
        results: list[Any] = [None] * len(cones)
        with ExitStack() as stack:
            processes = [_started(stack, marshal.dumps((*settings, cones[i::count]))) for i in range(count)]
            for index, process in enumerate(processes):
                results[index::count] = self._answer(process)
        return results

    def _answer(self, process: subprocess.Popen[bytes]) -> Any:
        output = None
        while output is None:
            self.control.report(0.0)
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=TICK_SECONDS)
        if (status := process.returncode) == 0:
            return marshal.loads(output[0])
        last_lines = output[1].decode(errors="replace").strip().split("\n")[-2:]
        complaint = " ".join(last_lines).strip().rpartition("Error: ")[2]
        if status == -signal.SIGPROF:
            raise TooLargeError("Normaliz could not even find the cone's rays in the time that planning may take.")
        if status == worker.OUT_OF_MEMORY or "alloc" in complaint.lower():
            raise TooLargeError(f"Normaliz needs more than the {self.memory / 1e9:g} GB that --memory allows.")
        if "too huge" in complaint:
            raise TooLargeError("Normaliz cannot take coefficients that make so long a formula.")
        if status == worker.NOT_LOADED:
            raise EnvironmentFailure(NOT_INSTALLED)
        raise EnvironmentFailure(f"Normaliz failed with status {status}{': ' * bool(complaint)}{complaint[:200]}.")


def _started(stack: ExitStack, job: bytes) -> subprocess.Popen[bytes]:
    """A worker that ends when the stack does."""
    # Threads that spin while they wait would take the cores from those that have work.
    command, environment = [sys.executable, "-S", "-P", worker.__file__], {"OMP_WAIT_POLICY": "passive", **os.environ}
    with TemporaryFile() as file:
        file.write(job)
        file.seek(0)
        process = subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment)
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def _homogeneous(cone: Polyhedron, width: int) -> dict[str, Any]:
    return _listed(**{kind: [row[:width] for row in rows] for kind, rows in cone._asdict().items()})


def _listed(**matrices: Sequence[Form]) -> dict[str, Any]:
    return {kind: list(map(list, rows)) for kind, rows in matrices.items() if rows}
