"""Makes pieces and whole calls seem too long, without a clock."""

from itertools import count

from magicenum.control import Control, Stop


def overrun(patch, attempts):
    """Of the attempts at pieces that have a limit, those with these numbers fail. Returns the list of failures."""
    numbers, failed = count(), []

    def new_stop(seconds=None):
        stop = Stop()
        if seconds is not None and (number := next(numbers)) in attempts:
            failed.append(number)
            stop.set()
        return stop

    patch.setattr("magicenum.threads.Stop", new_stop)
    patch.setattr("magicenum.run.worker.Stop", new_stop)
    return failed


def expire(patch, timeout, condition):
    """A timeout of this length runs out as soon as the condition holds."""
    real = Control.elapsed.fget
    patch.setattr(
        Control, "elapsed", property(lambda self: real(self) + timeout * bool(self.timeout == timeout and condition()))
    )
