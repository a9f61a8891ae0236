"""The ways to name a variant. `--help` reads this module, so it imports nothing heavy."""

from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

RuleCode: TypeAlias = Callable[..., Any] | ModuleType  # of a rule
VariantLike: TypeAlias = str | Path | RuleCode | Sequence[str | Path | RuleCode]


def is_code(thing: object) -> bool:
    return callable(thing) or isinstance(thing, ModuleType)
