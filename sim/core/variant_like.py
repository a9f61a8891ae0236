"""Defines the types that a `variant` argument accepts. `--help` imports this module, so it imports nothing heavy."""

from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

RuleCode: TypeAlias = Callable[..., Any] | ModuleType  # a rule's function, or a module of them
VariantLike: TypeAlias = str | Path | RuleCode | Sequence[str | Path | RuleCode]


def is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)
