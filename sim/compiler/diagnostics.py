"""Compiles a user's function, and turns numba's pages of errors into a file, a line and a cause for each.

The strategy and rule loops call `compile_or_raise`, and play the code as Python if it raises `CompileError`.
"""

import dis
import linecache
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_type_hints

from numba import types
from numba.core import ir

from bluffsim.sim.compiler.calls import compiled_for
from bluffsim.sim.compiler.checks import allowlist
from bluffsim.sim.compiler.checks.strict import KEEPS_ITS_ITEMS, NEXT_ERROR
from bluffsim.sim.compiler.desugar.calls import PRINTS
from bluffsim.sim.compiler.desugar.closures import NOT_CALLED
from bluffsim.sim.compiler.desugar.functions import Problem as Problem
from bluffsim.sim.compiler.desugar.runtime.dicts import KEEPS_ITS_TYPES
from bluffsim.sim.compiler.desugar.runtime.polyfills import ALREADY_REFUSED
from bluffsim.sim.compiler.desugar.statements import CHANGES_A_GLOBAL, IMPORTS
from bluffsim.sim.compiler.desugar.table_calls import TableCalls
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.compiler.values import numba_type, public_names
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.roles import Role
from bluffsim.sim.util.text import suggest

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "(.+?)", line (\d+)|During: .* at (.+) \((\d+)\)')
_NOISE = ("Failed in ", "During:", "File ", "Pass ", "<source", "There are ", "- Of which", "- Resolution failure")
_SUFFIX = re.compile(r"(?:__\d+)+\b|#[0-9a-f]{12}")  # the suffixes that make our variables and types unique
_FOLLOWS_ON = r"Undecided type|\(undefined\)|\[undefined"  # what another error left unknown, if there is one
_THROUGH_OURS = re.compile(
    r"(?s).*Overload in function '(?:register_overload|_container_info|_Items|_Mapping|ConstDict|ConstList)\b.*?Error: "
)
_LOST = " (less compiles here than would in a file or a notebook, since this function's source cannot be found)"
_ONE_TYPE = "a list or tuple that is looped over or indexed by a variable must hold one type: unpack it into variables"
_MIXED_ITEMS = r"\bTuple\(|LiteralList|getiter with parameters"
_MIXED_RETURNS = r"Can't unify return type from the following types: (.*)"
_SETS_A_FIELD = r"No definition for lowering \S+.* = |Cannot resolve setattr"
_CHANGES = "add|append|clear|discard|extend|insert|pop|remove|setdefault|sort|update"
_A_LOOP = "write it with a loop, or work it out at the top of the file"
_KEEP_ONE = "it must keep one type, so convert one with bool(...), float(...) or list(...), or use two variables"
_TWO_ARRAYS = "an array must keep its dtype and its number of dimensions: start it as np.float64, or use two variables"
_FIXED_DICT = (
    "a global dict cannot be changed, nor can one with values of several types: keep what changes in {memory}, and "
    "give each dict one type"
)
_AS_A_LIST = "a tuple, or part of a global, cannot be joined, repeated or copied here: write list(...) round it"
_FIXED_OBJECT = "compiled code cannot change an object's field: make a new object, or keep that value in a list or dict"
_ASKS = (
    "options and facts are numbers, flags, or lists of them: write a tuple that is empty or of mixed types as a list"
)
_CAUSES = {
    r"NameError: (name '\w+' is not defined)": r"\1",
    r"Untyped global name '(\w+)'": r"compiled code cannot use '\1', which is not a number, array or plain function",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": rf"compiled code cannot use \2.\1: {_A_LOOP}",
    rf"Unknown attribute '(?:{_CHANGES})' of type (?:\w*Tuple|ConstList|ConstSet|ConstDict)": CHANGES_A_GLOBAL,
    r">>> setitem\((readonly|\w*Tuple|ConstList)": CHANGES_A_GLOBAL,
    r">>> setitem\(ConstDict": _FIXED_DICT,
    r"Invalid use of BoundFunction\((?:list|set)\.(?:add|append|extend|insert|update) ": KEEPS_ITS_ITEMS,
    r">>> (?:i?add|mul)\((?:.*, )?(?:ConstList|UniTuple)|'copy' of type (?:ConstList|UniTuple)": _AS_A_LIST,
    r">>> _ordered_only\(": "a compiled Counter starts empty, or counts a list: add each count with +=",
    r">>> delitem\((?:Counter|DefaultDict)": "a compiled Counter or defaultdict cannot lose a key: use a plain dict",
    r">>> <lambda>\(\w+\.\w*Table, (?:Literal\[int\]\(\d+\), |int64, ){3}": _ASKS,
    re.escape(KEEPS_ITS_TYPES): KEEPS_ITS_TYPES,
    r">>> (min|max)\(.*key=": r"compiled code has no \1(..., key=...) here; use a loop",
    r"Cannot capture the non-constant value": NOT_CALLED,
    r"Unknown attribute '(\w+)' of type (.*)": r"compiled, \2 has no '\1': write it with a loop or an index",
    r"Cannot unify (?:readonly )?array.*? and (?:readonly )?array.*? for '": _TWO_ARRAYS,
    r"Cannot unify (.+?) and (.+?) for '([a-zA-Z]\w*)": rf"'\3' is \1 on one path and \2 on another; {_KEEP_ONE}",
    r"Cannot unify (.+?) and (.+?) for '": rf"this is \1 on one path and \2 on another; {_KEEP_ONE}",
    _MIXED_RETURNS: r"it returns different types: \1",
    r"\*args in function call should be a tuple": "'*' in a call needs a tuple of a fixed length: pass each item",
    r"unsupported NumPy function '([\w.]+)'": rf"compiled code cannot use \1: {_A_LOOP}",
    r"(?i)liveness info missing": "one of its loops never ends: give it a break or a return",
    r"runaway recursion": "it calls itself, and no path returns without doing so",
    r"(?:unsupported opcode \(|Missing )(STORE_GLOBAL)": CHANGES_A_GLOBAL,
    r"unsupported opcode \((IMPORT_NAME)\)": IMPORTS,
    r"yield in a closure": "a generator expression needs square brackets, as in sum([x for x in xs])",
    r"getiter with parameters \((?:\w*Tuple|Literal)|>>> getitem\((?:Tuple|LiteralList)": _ONE_TYPE,
    r">>> getitem\(UniTuple.*slice": "a slice of a tuple needs constant ends: write list(...)[start:end]",
    r"getiter with parameters \((.*)\)": r"\1 cannot be looped over: write range(...) for so many times",
    r"Invalid use of ([\w.]+) with parameters": r"\1 is not a function: leave out the brackets",
    r"((?:missing a required|too many positional|got an unexpected keyword) argument[\w :']*)": r"a call is wrong: \1",
    r"((?:not enough|too many) arguments: expected \d+, got \d+)": r"a call has \1",
    r">>> (?:static_)?getitem\((\w+\.(?:Cards|Ranks|Answers)), (.*)\)": r"\1 cannot be indexed by \2: make it a list",
    r">>> (?:static_)?getitem\((.*), (.*)\)": r"\1 cannot be indexed by \2: use a whole number, or a dict's own key",
    r"(?:Cannot resolve setattr: \(|No definition for lowering )(?!View)\w+[.)]\W?\w+ = ": _FIXED_OBJECT,
    _SETS_A_FIELD: "a field of the {given} cannot be changed; keep what changes in {memory}",
    r"Undecided type": "the type of something here cannot be told: give each list or dict an item before it is read",
    r"No implementation of function [\s\S]*?>>> (.*)": r"compiled code cannot do \1: check the types, or use a loop",
}
_SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "add": "+", "sub": "-", "mul": "*"}
_SIGNS |= {"truediv": "/", "floordiv": "//", "mod": "%", "and_": "&", "or_": "|", "iadd": "+=", "isub": "-="}
_TYPE_NAMES = {
    r"View\([^()]*(\([^()]*\)[^()]*)*\)": "View",
    r"Literal\[(\w+)\]\([^()]*\)|OptionalType\(([\w.]+)\)": r"\1\2",
    r"\b[a-z]+\.(?=[A-Z])|<iv=[^>]*>|readonly |reflected ": "",
    r"\bu?(int|float)\d+\b": r"\1",
    r"\bunicode_type\b": "str",
    r"\b(?:ConstList|list\([^()]*\))": "a list",
    r"\bConstDict\b|Dict(?:View)?\[[^\]]*\]": "a dict",
    r"\bConstSet\b": "a set",
    r"\brange_state_int64\b": "a range",
    r"\bLongTuple\b": "a tuple",
    r"\bnone\b": "None",
    r"array\(\w+, \dd, \w\)": "an array",
    r"BoundFunction\(.*?'(\w+)'\) for [\w.]+\)": r"the method \1 (which needs its brackets)",
    r"(?:Uni)?Tuple\([^()]*\)": "a tuple",
}


class CompileError(InputError):
    """A user's code that cannot be compiled, or is not known to give Python's answers when it is."""

    def __init__(self, author: str, problems: Sequence[Problem]) -> None:
        super().__init__(author, problems)
        self.author, self.problems = author, sorted(dict.fromkeys(problems), key=lambda problem: problem[1:])

    def __str__(self) -> str:
        reasons = [f"{as_sentence(cause)}\n{quoted_line(file, line)}" for cause, file, line in self.problems]
        if len(reasons) == 1:
            return f"{self.author} cannot be compiled. {reasons[0]}"
        numbered = (f"{number}. {text}" for number, text in enumerate(reasons, start=1))
        return "\n".join([f"{self.author} cannot be compiled, for {len(reasons)} reasons:", *numbered])

    def in_one_line(self) -> str:
        """Return the notice that the code plays as plain Python, with the first of the reasons."""
        (cause, file, line), *others = self.problems
        more = f" --require-compile lists {len(others)} more." if others else ""
        where = f"{Path(file).name}, line {line}"
        return (
            f"{self.author} plays as plain Python, which is far slower, because of {where}. {as_sentence(cause)}{more}"
        )


def as_sentence(cause: str) -> str:
    is_word = re.match(r"[a-z]+,? ", cause) and not cause.startswith(("numpy", "numba", "print"))
    return (cause[0].upper() + cause[1:] if is_word else cause) + ("" if cause[-1] in ".?" else ".")


def compile_or_raise(
    program: Program,
    tag: str,
    arguments: tuple[Any, ...],
    author: str,
    view: type,
    role: Role,
    table_calls: TableCalls | None = None,
) -> Any:
    """Compile a function if all that it uses is known to agree with Python. Otherwise raise, with every cause found."""
    for unrolls in (False, True):
        clones, texts = program.clones(tag, unrolls, table_calls), []
        try:
            function = clones.of(program.function)
            if not clones.prints() and not clones.table_problems:  # it would print in millions of games
                with allowlist.recording_unknown() as unknown:
                    compiled = compiled_for(function, arguments)
                if not unknown:
                    return compiled
                clones.problems += unknown
        except Exception as error:  # numba has no one class for all that it refuses
            texts = _COLOURS.sub("", str(error) or type(error).__name__).split(NEXT_ERROR.strip())
        if not any(re.search(_MIXED_ITEMS, text) for text in texts):
            break
    problems = [
        (cause.replace("{memory}", role.memory).replace("{dice}", role.dice), file, line)
        for cause, file, line in clones.problems
    ]
    problems += [*clones.table_problems, *((PRINTS, *place) for place in clones.prints())]
    texts = [text for text in texts if ALREADY_REFUSED not in text]
    roots = [text for text in texts if not re.search(_FOLLOWS_ON, text)]
    problems += [
        (_cause(text, view, role), *_location(program, text)) for text in (roots if roots or problems else texts[:1])
    ]
    lost = {function.__code__.co_filename for function in clones.lost}
    causes = [(_SUFFIX.sub("", cause) + (_LOST if file in lost else ""), file, line) for cause, file, line in problems]
    raise CompileError(author, causes)


def check_returns(compiled: Any, returns: type, author: str, demand: str) -> None:
    """Raise unless every path returns this type, since numba would merge True with 1. None is caught at run time."""
    wanted = numba_type(returns)
    for typ, place in _returned(compiled.type_annotation):
        typ = types.unliteral(typ.type if isinstance(typ, types.Optional) else typ)
        never_answers = compiled.signature.return_type == types.none
        if typ == wanted or (returns is int and typ in types.integer_domain):
            continue
        if typ != types.none or never_answers:
            cause = f"{demand}, but it can return {_plainly(str(typ))}"
            raise CompileError(author, [(cause, place.filename, place.line)])


def _returned(typed: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the type and the location of each expression whose value can be returned."""
    statements = [stmt for block in typed.blocks.values() for stmt in block.body]
    names = [stmt.value.name for stmt in statements if isinstance(stmt, ir.Return)]
    for name in names:
        for stmt in statements:
            if isinstance(stmt, ir.Assign) and stmt.target.name == name:
                source = stmt.value.value if getattr(stmt.value, "op", "") == "cast" else stmt.value
                if not isinstance(source, ir.Var):
                    yield typed.typemap[name], stmt.loc
                elif source.name not in names:
                    names.append(source.name)


def quoted_line(file: str, line: int) -> str:
    return f"  {file}, line {line}:\n    {linecache.getline(file, line).strip()}".rstrip()


def _location(program: Program, text: str) -> tuple[str, int]:
    """Return the innermost file and line of the user's in an error. numba shortens paths, so only names match."""
    blamed = re.findall(r"unsupported opcode \((\w+)\)|NameError: name '(\w+)'", text)
    if re.search(_SETS_A_FIELD, text):
        blamed.append(("STORE_ATTR", ""))
    for opcode, global_name in blamed:  # for these, numba gives no line, or a wrong one
        for code in program.codes:
            for stmt in dis.get_instructions(code):
                is_blamed = stmt.opname == opcode or (stmt.opname, stmt.argval) == ("LOAD_GLOBAL", global_name)
                if is_blamed and stmt.positions and stmt.positions.lineno:
                    return code.co_filename, stmt.positions.lineno
    for match in _PLACE.finditer(text):
        name = re.split(r"[\\/]", match[1] or match[3])[-1]
        for file in sorted(program.files):
            if re.split(r"[\\/]", file)[-1] == name:
                return file, int(match[2] or match[4])
    code = program.function.__code__
    return code.co_filename, code.co_firstlineno


def _cause(text: str, view: type, role: Role) -> str:
    text = _SUFFIX.sub("", text)
    if (ours := _THROUGH_OURS.match(text)) and ours.end() < len(text):
        text = text[ours.end() :]
    if unknown := re.search(r"Unknown attribute '(\w+)' of type (View\(|\w+\.\w+$)", text, re.MULTILINE):
        if unknown[2] == "View(":
            return f"the view has no '{unknown[1]}'. {suggest(unknown[1], get_type_hints(view))}"
        if names := public_names(unknown[2]):
            return f"{_plainly(unknown[2])} has no '{unknown[1]}'. {suggest(unknown[1], names)}"
    for pattern, cause in _CAUSES.items():
        if match := re.search(pattern, text):
            return re.sub(r"\\(\d)", lambda group: _plainly(match[int(group[1])])[:80], cause.format(**role._asdict()))
    lines = (line.strip() for line in text.splitlines())
    return next((_plainly(line)[:200] for line in lines if line and not line.startswith(_NOISE)), "numba failed")


def _plainly(text: str) -> str:
    """Return the text with Python's names for types and operators in place of numba's."""
    for pattern, name in _TYPE_NAMES.items():
        text = re.sub(pattern, name, text)
    text = re.sub(r"\bcontains\((.+), (.+)\)$", r"\2 in \1", text)
    return re.sub(rf"\b({'|'.join(_SIGNS)})\((.+), (.+)\)$", lambda m: f"{m[2]} {_SIGNS[m[1]]} {m[3]}", text)
