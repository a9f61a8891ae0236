"""numba's pages of typing errors, as the file, the line and the cause."""

import dis
import linecache
import re
from collections.abc import Iterator
from typing import Any, get_type_hints

from numba import types
from numba.core import ir

from bluffsim.sim.errors import InputError, StrategyError
from bluffsim.sim.jit.program import Program
from bluffsim.sim.jit.values import numba_type, public_names
from bluffsim.sim.roles import STRATEGY, Role
from bluffsim.sim.text import nearest, quoted

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "(.+?)", line (\d+)|During: .* at (.+) \((\d+)\)')
_NOISE = ("Failed in ", "During:", "File ", "Pass ", "<source", "There are ", "- Of which", "- Resolution failure")
_GLOBAL = "compiled code cannot change a global; keep what changes in {memory}"
_ONE_TYPE = "a list or tuple that is looped over or indexed by a variable must hold one type"
_MIXED_RETURNS = r"Can't unify return type from the following types: (.*)"
_SETS_A_FIELD = r"No definition for lowering \S+.* = |Cannot resolve setattr"
_CAUSES = {
    r"NameError: (name '\w+' is not defined)": r"\1",
    r"(?:Untyped global name|[Gg]lobal name) '(\w+)'.*<class 'dict'>": r"'\1' is a dict; use a list or an array",
    r"Untyped global name '(\w+)'": r"compiled code cannot use '\1', which is not a number, array or plain function",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": r"compiled code cannot use \2.\1",
    r"Unknown attribute '(?:append|extend|pop|insert|remove|clear)' of type \w*Tuple": _GLOBAL,
    r">>> setitem\((readonly|\w*Tuple)": _GLOBAL,
    r"DictType\[undefined": "a dict must be given an item before it is read; an array is simpler and faster",
    r">>> (min|max)\(.*key=": r"compiled code has no \1(..., key=...); use a loop",
    r"Cannot capture the non-constant value": "a lambda cannot be passed on, as to key=; use a loop",
    r"Unknown attribute '(\w+)' of type (.*)": r"\2 has no '\1'",
    r"Cannot unify (.+?) and (.+?) for '(\w+)": r"'\3' is \1 on one path and \2 on another; it must keep one type",
    r"Cannot unify (.+?) and (.+?) for '": r"this is \1 on one path and \2 on another; it must keep one type",
    _MIXED_RETURNS: r"it returns different types: \1",
    r"(?:Cannot infer the type of variable|imprecise type).*list\(undefined\)": "nothing is ever put in this list",
    r"runaway recursion": "it calls itself, and no path returns without doing so",
    r"(?:unsupported opcode \(|Missing )(STORE_GLOBAL)": _GLOBAL,
    r"unsupported opcode \((IMPORT_NAME)\)": "imports must be at the top of the file",
    r"yield in a closure": "a generator expression needs square brackets, as in sum([x for x in xs])",
    r"getiter with parameters \(\w*Tuple|>>> getitem\(Tuple": _ONE_TYPE,
    r">>> getitem\(UniTuple.*slice": "a slice of a module-level list needs constant ends; make the list an np.array",
    r"getiter with parameters \((.*)\)": r"\1 cannot be looped over",
    r"Invalid use of ([\w.]+) with parameters": r"\1 is not a function: leave out the brackets",
    r"((?:missing a required|too many positional|got an unexpected keyword) argument[\w :']*)": r"a call is wrong: \1",
    r"((?:not enough|too many) arguments: expected \d+, got \d+)": r"a call has \1",
    r">>> (?:static_)?getitem\((.*), (.*)\)": r"\1 cannot be indexed by \2",
    _SETS_A_FIELD: "a field of the {given} cannot be changed; keep what changes in {memory}",
    r"No implementation of function [\s\S]*?>>> (.*)": r"compiled code cannot do \1",
}
_SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "add": "+", "sub": "-", "mul": "*"}
_SIGNS |= {"truediv": "/", "floordiv": "//", "mod": "%", "and_": "&", "or_": "|", "iadd": "+=", "isub": "-="}
_TYPE_NAMES = {
    r"View\([^()]*(\([^()]*\)[^()]*)*\)": "View",
    r"Literal\[(\w+)\]\([^()]*\)|OptionalType\((\w+)\)": r"\1\2",
    r"\b[a-z]+\.(?=[A-Z])|<iv=[^>]*>|readonly |reflected ": "",
    r"\bu?(int|float)\d+\b": r"\1",
    r"\bunicode_type\b": "str",
    r"\bnone\b": "None",
    r"array\(\w+, \dd, \w\)": "an array",
    r"BoundFunction\(.*?'(\w+)'\) for [\w.]+\)": r"the method \1 (which needs its brackets)",
    r"(?:Uni)?Tuple\([^()]*\)": "a tuple",
}


class CompileError(InputError):
    """A user's function that numba cannot compile."""


class WrongReturn(StrategyError):
    """A user's function that can give the wrong type of answer."""


def refusal(program: Program, owner: str, view: type, error: Exception | None, role: Role = STRATEGY) -> Exception:
    """`error` is None for a function that prints or debugs, which would do so for millions of games."""
    if error is None:
        (file, line), cause, text = program.prints_at or ("", 0), "print() and breakpoint() need plain Python", ""
    else:
        text = _COLOURS.sub("", str(error))
        (file, line), cause = _place(program, text), _cause(text, view, role) or type(error).__name__
    return (WrongReturn if re.search(_MIXED_RETURNS, text) else CompileError)(
        f"The {role.noun} {quoted(owner)} cannot be compiled: {cause}{'' if cause[-1] in '.?' else '.'}\n"
        f"{quoted_line(file, line)}\nChange that line, or run it as plain Python with --no-compile (compile=False)."
    )


def check_returns(compiled: Any, returns: type, demand: str) -> None:
    """Every path counts, since numba would merge True with 1. A None is left to be found if it comes."""
    wanted = numba_type(returns)
    for kind, place in _returned(compiled.type_annotation):
        kind = types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)
        never_answers = compiled.signature.return_type == types.none
        if kind == wanted or (returns is int and kind in types.integer_domain):
            continue
        if kind != types.none or never_answers:
            where = quoted_line(place.filename, place.line)
            raise WrongReturn(f"{demand}, but it can return {_plainly(str(kind))}.\n{where}")


def _returned(typed: Any) -> Iterator[tuple[Any, Any]]:
    """The type and the place of each expression whose value can be returned."""
    steps = [step for block in typed.blocks.values() for step in block.body]
    names = [step.value.name for step in steps if isinstance(step, ir.Return)]
    for name in names:
        for step in steps:
            if isinstance(step, ir.Assign) and step.target.name == name:
                source = step.value.value if getattr(step.value, "op", "") == "cast" else step.value
                if not isinstance(source, ir.Var):
                    yield typed.typemap[name], step.loc
                elif source.name not in names:
                    names.append(source.name)


def quoted_line(file: str, line: int) -> str:
    return f"  {file}, line {line}:\n    {linecache.getline(file, line).strip()}".rstrip()


def _place(program: Program, text: str) -> tuple[str, int]:
    """The innermost place that is the author's own. numba shortens paths, so only the file's name is matched."""
    blamed = re.findall(r"unsupported opcode \((\w+)\)|NameError: name '(\w+)'", text)
    if re.search(_SETS_A_FIELD, text):
        blamed.append(("STORE_ATTR", ""))
    for opcode, global_name in blamed:  # for these, numba gives no line, or a wrong one
        for code in program.codes:
            for step in dis.get_instructions(code):
                found = step.opname == opcode or (step.opname, step.argval) == ("LOAD_GLOBAL", global_name)
                if found and step.positions and step.positions.lineno:
                    return code.co_filename, step.positions.lineno
    for match in _PLACE.finditer(text):
        name = re.split(r"[\\/]", match[1] or match[3])[-1]
        for file in sorted(program.files):
            if re.split(r"[\\/]", file)[-1] == name:
                return file, int(match[2] or match[4])
    code = program.function.__code__
    return code.co_filename, code.co_firstlineno


def _cause(text: str, view: type, role: Role) -> str:
    if unknown := re.search(r"Unknown attribute '(\w+)' of type (View\(|\w+\.\w+$)", text, re.MULTILINE):
        if unknown[2] == "View(":
            return f"the view has no '{unknown[1]}'. {nearest(unknown[1], get_type_hints(view))}"
        if names := public_names(unknown[2]):
            return f"{_plainly(unknown[2])} has no '{unknown[1]}'. {nearest(unknown[1], names)}"
    for pattern, cause in _CAUSES.items():
        if match := re.search(pattern, text):
            return _plainly(match.expand(cause.format(**role._asdict())))[:200]
    lines = (line.strip() for line in text.splitlines())
    return next((_plainly(line)[:200] for line in lines if line and not line.startswith(_NOISE)), "")


def _plainly(text: str) -> str:
    """With Python's names for types and operators in place of numba's."""
    for pattern, name in _TYPE_NAMES.items():
        text = re.sub(pattern, name, text)
    text = re.sub(r"\bcontains\((.+), (.+)\)$", r"\2 in \1", text)
    return re.sub(rf"\b({'|'.join(_SIGNS)})\((.+), (.+)\)$", lambda m: f"{m[2]} {_SIGNS[m[1]]} {m[3]}", text)
