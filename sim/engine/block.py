"""Python's handle on a block of games."""

from typing import Any

import numpy as np


class Block:
    """The same names as compiled code sees, so a reader runs on either. Every item read is a plain Python number."""

    def __init__(self, layout: np.dtype[Any]) -> None:
        raw = np.zeros(layout.itemsize + 64, np.uint8)
        start = -raw.ctypes.data % 64  # a vector that straddles two cache lines costs double
        record = raw[start : start + layout.itemsize].view(layout)
        names = layout.names or ()
        vars(self).update({name: record[name][0].data for name in names if layout[name].shape})
        vars(self).update(_scalars={name: record[name] for name in names if not layout[name].shape})
        vars(self).update(address=record.ctypes.data, memory=record.view(np.uint8))

    def __getattr__(self, name: str) -> Any:
        try:
            return self._scalars[name].item()
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, number: float) -> None:
        self._scalars[name][0] = number
