"""The ways to name a variant. `--help` reads this module, so it imports nothing heavy."""

from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

Code: TypeAlias = Callable[..., Any] | ModuleType  # of a rule
VariantSpec: TypeAlias = str | Path | Code | Sequence[str | Path | Code]


def is_code(thing: object) -> bool:
    return callable(thing) or isinstance(thing, ModuleType)
