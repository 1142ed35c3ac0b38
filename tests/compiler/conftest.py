import pytest

from magicenum import _native
from magicenum.compiler import build
from magicenum.compiler.emit import emit


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    """Compiles several plans as one module, unoptimised, which takes a fraction of the time."""

    def kernels(module, plans, style):
        target = _native.instruction_set()
        monkeypatch.setitem(build.FLAGS, target, [*build.FLAGS[target], "-O0"])
        library = build._compile(tmp_path, module, emit(plans, style), build.c_compiler())
        return build._import_module(module, library).KERNELS

    return kernels
