"""numba's pages of typing errors, as the file, the line and the cause."""

import linecache
import re
from typing import get_type_hints

from bluffsim.sim.bot import Way
from bluffsim.sim.engine import Engine
from bluffsim.sim.errors import InputError, StrategyError, nearest

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "(.+?)", line (\d+)|During: .* at (.+) \((\d+)\)')
_NOISE = ("Failed in ", "During:", "File ", "Pass ", "<source", "There are ", "- Of which", "- Resolution failure")
_CAUSES = {
    r"NameError: (name '\w+' is not defined)": r"\1",
    r"Untyped global name '(\w+)'": r"compiled code cannot use '\1', which is not a number, array or plain function",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": r"compiled code cannot use \2.\1",
    r"Unknown attribute '(\w+)' of type (?:\w+\.)?(\w+)": r"\2 has no '\1'",
    r"Cannot unify (\S+) and (\S+) for '(\w+)": r"'\3' is \1 on one path and \2 on another; it must keep one type",
    r"Can't unify return type from the following types: (.*)": r"it returns different types: \1",
    r"unsupported opcode \((STORE_GLOBAL)\)": r"compiled code cannot change a global; keep it in view.memory",
    r"unsupported opcode \((IMPORT_NAME)\)": r"imports must be at the top of the file",
    r">>> setitem\(readonly": r"compiled code cannot change a global; keep it in view.memory",
    r"No implementation of function [\s\S]*?>>> (.*)": r"compiled code cannot do \1",
}


class CompileError(InputError):
    """A strategy that numba cannot compile."""


class WrongReturn(StrategyError):
    """A strategy that compiles, but to the wrong type of answer."""


def explain(way: Way, engine: Engine, error: Exception | None) -> str:
    """`error` is None for a strategy that prints or debugs, which would do so for millions of games."""
    if error is None:
        (file, line), cause = way.program.prints_at or ("", 0), "print() and breakpoint() need plain Python"
    else:
        text = _COLOURS.sub("", str(error))
        (file, line), cause = _place(way, text), _cause(text, engine) or type(error).__name__
    return (
        f"The strategy '{way.owner}' cannot be compiled: {cause.rstrip('.?')}{'?' if cause.endswith('?') else '.'}\n"
        f"  {file}, line {line}:\n    {linecache.getline(file, line).strip()}\n"
        "Change that line, or run it as plain Python with --no-compile (compile=False)."
    )


def _place(way: Way, text: str) -> tuple[str, int]:
    """The innermost place that is the author's own. numba shortens paths, so only the file's name is matched."""
    for match in _PLACE.finditer(text):
        name = re.split(r"[\\/]", match[1] or match[3])[-1]
        for file in sorted(way.program.files):
            if re.split(r"[\\/]", file)[-1] == name:
                return file, int(match[2] or match[4])
    code = way.program.function.__code__
    line = re.search(r"Raised from .*?\((\d+)\)", text)
    return code.co_filename, int(line[1]) if line else code.co_firstlineno


def _cause(text: str, engine: Engine) -> str:
    if unknown := re.search(r"Unknown attribute '(\w+)' of type View\(", text):
        return f"the view has no '{unknown[1]}'. {nearest(unknown[1], get_type_hints(engine.view))}"
    for pattern, cause in _CAUSES.items():
        if match := re.search(pattern, text):
            return re.sub(r"View\([^()]*(\([^()]*\)[^()]*)*\)", "View", match.expand(cause))[:200]
    lines = (line.strip() for line in text.splitlines())
    return next((line[:200] for line in lines if line and not line.startswith(_NOISE)), "")
