"""The standard streams, made so that no write fails: a command finishes its files, whatever becomes of its text."""

import errno
import io
import os
import sys
import time
from typing import Any

from bluffsim.sim.util.streams import ERROR_HANDLER

READER_LEFT = (errno.EPIPE, errno.EINVAL)  # as `head` does, which is no cause for a message; the second is Windows's


class _Outlet(io.FileIO):
    """A pipe or a file that keeps its first failure, and drops all that comes after."""

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        try:
            while not self.failure:
                if (written := super().write(data)) is not None:
                    return written
                time.sleep(0.01)  # a full pipe that does not block
        except OSError as error:
            self.failure = error
        return len(data)


def take_over() -> None:
    """Pipes and files get UTF-8. A terminal keeps its own encoding, with stand-ins for the characters that it lacks."""
    while (spare := os.open(os.devnull, os.O_RDONLY)) <= 2:  # or an output file would get a closed stream's number
        os.set_inheritable(spare, True)
    os.close(spare)
    for descriptor, name in enumerate(["stdout", "stderr"], 1):
        if (stream := getattr(sys, name)) is not getattr(sys, f"__{name}__"):
            continue  # a caller's own is left alone
        if stream and stream.isatty():
            stream.reconfigure(errors=ERROR_HANDLER)
        else:
            outlet = io.BufferedWriter(_Outlet(descriptor, "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(outlet, "utf-8", ERROR_HANDLER, line_buffering=True))


def stdout_failure() -> OSError | None:
    sys.stdout.flush()
    return getattr(getattr(getattr(sys.stdout, "buffer", None), "raw", None), "failure", None)
