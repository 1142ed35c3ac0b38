"""Sums whose residues are known and are not 0, which the kernel must get right before each piece.

A count's own check cannot tell a true 0 from arithmetic that has collapsed, as 0 is within every bound and a multiple
of every divisor. And how doubles round is a state of each thread, which any library in the process can change.
"""

import numpy as np

from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.coefficient.diagram import Diagram
from magicenum.engines.coefficient.method import Workspace
from magicenum.engines.coefficient.tables import SignLayout
from magicenum.model.errors import EnvironmentFailure

_SIGNS = 4
_ENDS = np.array([1, 2], np.int32)
_TWO_EDGES = Diagram(np.zeros(1, np.int32), 1, _ENDS, _ENDS, np.zeros((2, 2), np.int32), 1, 1.0)


def require_exact_kernel(prime: int, workspace: Workspace) -> None:
    """Each of the kernel's three loops works out a power of one large residue."""
    kernel, lanes, residue = _native.load("coefficient"), workspace.lanes, prime * 5 // 11
    scratch = workspace.vectors("witness", SignLayout(_SIGNS, 0).scratch_rows(1, 1, 0))
    row, found, zeros = np.full((1, 1, lanes), float(residue)), np.zeros((3, lanes)), np.zeros((lanes, 1), np.int64)
    kernel.paths(_TWO_EDGES, zeros[:1], zeros, row[0, 0, :1], prime, scratch, found[0], Stop())
    kernel.permanents(row, row, np.zeros((1, 2), np.int32), np.zeros((1, 1, 2), np.int32), prime, found[1])
    # In (1 + a + b + c + d)^4 the coefficient of abcd is 4!, and the sum takes it once for each of 2^4 patterns.
    factor = (1, 1, _SIGNS, np.zeros((0, 1), np.int32), np.zeros(0), np.repeat(row, 1 + _SIGNS, axis=1), scratch)
    kernel.patterns([factor], _SIGNS, _SIGNS, [prime], True, found[2], Stop())
    wanted = [[residue**2 % prime], [residue**2 % prime], [24 * 16 * residue**4 % prime]]
    if (found % prime != wanted).any():
        raise EnvironmentFailure(
            "The coefficient engine's arithmetic is not exact here, so there is no count; "
            "install magicenum again with no floating-point options in CC or CFLAGS."
        )
