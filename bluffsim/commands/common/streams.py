"""Replaces stdout and stderr with streams whose writes never fail, so that a command always finishes its files.

`main` calls it before any command runs.
"""

import errno
import io
import os
import sys
import time
from typing import Any

from bluffsim.sim.util.streams import ERROR_HANDLER

READER_LEFT = (errno.EPIPE, errno.EINVAL)  # a closed pipe, as after `head`; Windows reports EINVAL


class _TolerantFile(io.FileIO):
    """A pipe or file that records its first write error and discards everything after it."""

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
    """Make pipes and files UTF-8. A terminal keeps its encoding, with substitutes for the characters that it lacks."""
    while (spare := os.open(os.devnull, os.O_RDONLY)) <= 2:  # or an output file would get a closed stream's number
        os.set_inheritable(spare, True)
    os.close(spare)
    for descriptor, name in enumerate(["stdout", "stderr"], 1):
        if (stream := getattr(sys, name)) is not getattr(sys, f"__{name}__"):
            continue  # the caller has redirected it
        if stream and stream.isatty():
            stream.reconfigure(errors=ERROR_HANDLER)
        else:
            writer = io.BufferedWriter(_TolerantFile(descriptor, "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(writer, "utf-8", ERROR_HANDLER, line_buffering=True))


def stdout_failure() -> OSError | None:
    """Flush stdout, and return the first error in writing to it, if there was one."""
    sys.stdout.flush()
    return getattr(getattr(getattr(sys.stdout, "buffer", None), "raw", None), "failure", None)
