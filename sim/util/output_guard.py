"""Keeps a command from writing over a file that it reads, another of its outputs, or another command's output.

    with guard_outputs(out=out, chart=chart):
        ...  # read, play and write

A strategy is a program and may open anything, so an audit hook records which files are read.
"""

import hashlib
import os
import sys
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from inspect import getattr_static
from pathlib import Path
from typing import Any

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import quoted

_NOT_READING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL


@dataclass
class _Guard:
    inputs: set[str] = field(default_factory=set)  # absolute paths
    loaded: set[str] = field(default_factory=set)  # the inputs that bluffsim itself read, as rules, decks or strategies
    outputs: list[str | Path] = field(default_factory=list)  # as typed
    options: dict[str, str] = field(default_factory=dict)  # for each name of an output, the option that gave it
    checked: set[str] = field(default_factory=set)


_current: ContextVar[_Guard | None] = ContextVar("guard", default=None)


@contextmanager
def guard_outputs(inputs: Iterable[str] = (), /, **outputs: object) -> Iterator[None]:
    """Check and lock some outputs for the length of the block. Guards may be nested.

    Each keyword is an option's name, with a path or a list of paths; any other value is ignored. `inputs` are files
    that were read earlier, as `files_read` returned them.
    """
    _install_audit_hook()
    outer = _current.get() or _Guard()
    guard = _Guard(outer.inputs, outer.loaded, list(outer.outputs), dict(outer.options))
    guard.inputs.update(inputs)
    with ExitStack() as held:
        held.callback(_current.reset, _current.set(guard))
        for option, paths in outputs.items():
            for path in paths if isinstance(paths, list) else [paths]:
                if isinstance(path, str | Path):
                    _claim(guard, option, path, held)
        if any(_identity(path) for path in guard.outputs[len(outer.outputs) :]):
            _check(guard, _module_files())
        check_outputs()
        yield


@contextmanager
def untracked_reads() -> Iterator[None]:
    """Within the block, do not count files as inputs. Use it to read an output, as when resuming from one."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)


def files_read() -> set[str]:
    """Return the files that the current command has read. The set keeps growing until the command ends."""
    return (_current.get() or _Guard()).inputs


def files_loaded() -> set[str]:
    """Return the files that bluffsim itself read as sources, leaving out any that a user's code merely opened."""
    return (_current.get() or _Guard()).loaded


def note_loaded(path: str | Path) -> None:
    files_loaded().add(str(Path(path).expanduser().absolute()))


def check_outputs(inputs: Iterable[str] = ()) -> None:
    """Raise `InputError` if an output has turned out to be an input. `inputs` adds files that the hook missed."""
    if guard := _current.get():
        for path in inputs:
            _add_input(guard, path)
        _check(guard, guard.inputs - guard.checked)
        guard.checked |= guard.inputs


def _check(guard: _Guard, inputs: Iterable[str]) -> None:
    outputs = {identity: path for path in guard.outputs if (identity := _identity(path))}
    for read in inputs if outputs else ():
        if output := outputs.get(_identity(read)):
            other = "" if Path(read).name == Path(output).name else f", under the name {quoted(read)}"
            raise InputError(f"{quoted(output)} cannot be written: it is also an input{other}. Choose another name.")


def _identity(path: str | Path) -> object:
    """Return a value that is equal for every path and link to one file, or None if there is no such file."""
    try:
        status = os.stat(os.path.expanduser(path))  # noqa: PTH111, PTH116  (thousands of Paths are slow)
    except (OSError, ValueError, RuntimeError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else _real_name(path)  # some file systems have no inodes


def _real_name(path: str | Path) -> str:
    return os.path.normcase(os.path.realpath(Path(path).expanduser()))


def _module_files() -> Iterator[str]:
    """Yield the files of the loaded modules. Importing one again opens nothing, so the audit hook would miss it."""
    for module in list(sys.modules.values()):
        if isinstance(file := getattr_static(module, "__file__", None), str):  # getattr would load a lazy module
            yield file


@cache
def _install_audit_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    opened = (event == "open" and not arguments[2] & _NOT_READING) or event == "sqlite3.connect"
    if opened and (guard := _current.get()):
        _add_input(guard, arguments[0])


def _add_input(guard: _Guard, path: Any) -> None:
    with suppress(OSError, TypeError, ValueError):  # a descriptor, say
        file = Path(os.fsdecode(path)).absolute()
        if file.is_file():
            guard.inputs.add(str(file))
            if file.suffix == ".pyc":
                guard.inputs.add(source_from_cache(file))


def _claim(guard: _Guard, option: str, path: str | Path, held: ExitStack) -> None:
    guard.outputs.append(path)
    for name in _names(path):
        folded = caseless(name)
        if folded not in guard.options:
            guard.options[folded] = option
            _lock(name if sys.platform == "linux" else folded, path, held)
        elif guard.options[folded] != option:
            raise InputError(
                f"--{guard.options[folded]} and --{option} name the same file. Names must differ in more than case."
            )


def caseless(name: str) -> str:
    """Return a form that is equal for all the names that macOS, Windows or a memory stick may take for one file."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def _names(path: str | Path) -> list[str]:
    """Return the names under which to lock an output: its real path, and its inode too if it has hard links.

    The inode alone would not do, since an output may not exist yet and gets a new inode whenever it is saved.
    """
    names = []
    with suppress(OSError, ValueError, RuntimeError):  # `check_writable` says what is wrong with a path
        names.append(_real_name(path))
        if (file := Path(names[0])).is_file() and file.stat().st_nlink > 1:
            names.append(str(_identity(file)))
    return names


def _lock(name: str, path: str | Path, held: ExitStack) -> None:
    """Lock an output against other commands, or go on without a lock if the system offers none.

    The system releases the lock however the process ends.
    """
    from filelock import FileLock, Timeout

    try:  # `gettempdir` gives up quickly, and names only a folder in which it could write
        file = Path(tempfile.gettempdir(), f"bluffsim-{hashlib.sha256(os.fsencode(name)).hexdigest()[:24]}.lock")
        held.enter_context(FileLock(file, timeout=0))
    except Timeout:
        raise InputError(
            f"{quoted(path)} cannot be written: another run is writing it. Wait for that one, or choose another name."
        ) from None
    except (OSError, NotImplementedError):
        return
    held.callback(_remove, file)


def _remove(file: Path) -> None:
    with suppress(OSError):  # Windows keeps an open file, which the library then removes
        file.unlink()
