"""Real processes, for the tests that kill them."""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib import import_module


@contextmanager
def running(*arguments, **options):
    """A Python process that is gone by the end of the block."""
    command = [sys.executable, *map(str, arguments)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def magicenum(*arguments, **options):
    """The command line, saving its checkpoint as often as it can."""
    code = (
        "from magicenum.run.store import checkpoint; checkpoint.SAVE_SECONDS = 0\n"
        "from magicenum.cli.main import main; main()"
    )
    return running("-c", code, *arguments, **options)


class Dask(multiprocessing.context.ForkServerProcess):
    """`dask scheduler` or `dask worker`. It is forked from a process that has done Dask's slow import once for all."""

    def __init__(self, command, *arguments, first_on_path=None, settings=None):
        super().__init__(daemon=True)
        self.command, self.arguments = command, [*map(str, arguments)]
        self.first_on_path, self.settings = first_on_path, settings or {}

    def __enter__(self):
        multiprocessing.set_forkserver_preload(["distributed.cli.dask_scheduler", "distributed.cli.dask_worker"])
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.join()

    def run(self):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        if self.first_on_path:
            sys.path.insert(0, str(self.first_on_path))
        with import_module("dask").config.set(self.settings):
            import_module(f"distributed.cli.dask_{self.command}").main(self.arguments)

    def poll(self):
        return self.exitcode


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process if isinstance(process, Dask) else process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def saved(path):
    """The checkpoint, which is whole whenever it is there."""
    with suppress(FileNotFoundError):
        return json.loads(path.read_text())
    return {"count": 0, "written": {"squares": 0}}
