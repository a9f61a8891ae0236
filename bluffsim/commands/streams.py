"""The standard streams, made so that no write fails: a command finishes its files, whatever becomes of its text."""

import errno
import io
import os
import sys
import time
from typing import Any

from bluffsim.sim.streams import STAND_INS

READER_LEFT = (errno.EPIPE, errno.EINVAL)  # as `head` does, which is no cause for a message; the second is Windows's


class _Outlet(io.RawIOBase):
    """Keeps its first failure, and drops all that comes after."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        self.name = getattr(raw, "name", None)
        self.failure: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            while not self.failure:
                if (written := self._raw.write(data)) is not None:
                    return int(written)
                time.sleep(0.01)  # a full pipe that does not block
        except OSError as error:
            self.failure = error
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())


def take_over() -> None:
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:  # closed: a file of ours would get its number, and with that, other people's text
            os.set_inheritable(os.open(os.devnull, os.O_RDONLY), True)
    if sys.stdout is sys.__stdout__:  # a caller's own is left alone
        sys.stdout = _forgiving(sys.stdout, 1)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _forgiving(sys.stderr, 2)


def _forgiving(stream: Any, descriptor: int) -> io.TextIOWrapper:
    if stream is None:
        raw, encoding, by_line = io.FileIO(descriptor, "w", closefd=False), "utf-8", False
    else:
        stream.flush()
        raw, by_line = getattr(stream.buffer, "raw", stream.buffer), stream.line_buffering or stream.write_through
        encoding = stream.encoding if stream.isatty() else "utf-8"  # a terminal may lack † or an animal's accent
    return io.TextIOWrapper(io.BufferedWriter(_Outlet(raw)), encoding, STAND_INS, line_buffering=by_line)


def stdout_failure() -> OSError | None:
    sys.stdout.flush()
    return getattr(getattr(getattr(sys.stdout, "buffer", None), "raw", None), "failure", None)
