"""The compile cache, in fresh processes. They compile only the tally's kernel: a game's kernels take far longer."""

import shutil

import pytest

from tests.processes import PATIENCE, ROOT, python

SMALL = """
import numpy as np
from bluffsim.sim.compiler import jit as compiler
from bluffsim.sim.engine.jobs.tally import Tally

compile = compiler.compile_entry
compiler.compile_entry = lambda *arguments: print("compiled") or compile(*arguments)
tally = Tally()
tally.observe("pairs", [np.array([1, 2])], [np.array([3, 4])])
print(tally.sums["pairs"])
"""
SUMS = "sim.engine.jobs.moments"  # the module whose kernel that compiles
ANSWER = "[2, 3, 7, 5, 11, 25]\n"


def said(process):
    assert process.wait(PATIENCE) == 0, process.said()
    return process.said()


def use(folder, **environment):
    with python("-c", SMALL, cwd=folder, **environment) as process:
        return said(process)


def test_two_at_once_on_an_empty_cache_and_then_a_truncated_file(tmp_path):
    cache = tmp_path / "not" / "yet"
    with (
        python("-c", SMALL, cwd=tmp_path, BLUFFSIM_CACHE=cache) as one,
        python("-c", SMALL, cwd=tmp_path, BLUFFSIM_CACHE=cache) as other,
    ):
        assert said(one)[0].endswith(ANSWER) and said(other)[0].endswith(ANSWER)
    (file,) = cache.iterdir()
    assert use(tmp_path, BLUFFSIM_CACHE=cache) == (ANSWER, "")

    file.write_bytes(file.read_bytes()[:-100])
    assert use(tmp_path, BLUFFSIM_CACHE=cache) == (f"compiled\n{ANSWER}", "")
    assert use(tmp_path, BLUFFSIM_CACHE=cache) == (ANSWER, "")


@pytest.mark.parametrize("stored", [b"", b"short", bytes(5000)], ids=["empty", "short", "zeros"])
def test_a_damaged_file_is_a_miss(tmp_path, monkeypatch, stored):
    from bluffsim.sim.compiler import cache

    monkeypatch.setenv("BLUFFSIM_CACHE", str(tmp_path))
    cache.save("key", "code")
    assert cache.load("key") == "code"
    next(tmp_path.iterdir()).write_bytes(stored)
    assert cache.load("key") is None


def test_a_home_that_cannot_be_written(tmp_path):
    home = tmp_path / "home"
    home.touch()  # a file, since permissions don't stop root
    unset = {"BLUFFSIM_CACHE": "", "XDG_CACHE_HOME": ""}
    assert use(tmp_path, HOME=home, **unset) == (f"compiled\n{ANSWER}", "")


def test_editing_a_kernel_in_any_folder_changes_the_key(monkeypatch):
    from bluffsim.sim import sources
    from bluffsim.sim.compiler import cache

    def keys():
        return {game: cache.sources.__wrapped__(game) for game in ("", "cheat", "donut", "scripted")}

    before = keys()
    for file in sorted(set((ROOT / "sim").rglob("*.py")) - {ROOT / "sim" / "games" / "__init__.py"}):
        _, *folders = parts = file.relative_to(ROOT).parts
        with monkeypatch.context() as edited:
            edited.setitem(sources.AT_IMPORT, path := "/".join(parts), sources.AT_IMPORT[path] + "edited")
            changed = {game for game, key in keys().items() if key != before[game]}
        assert changed == ({folders[1]} if folders[0] == "games" else before.keys()), file


@pytest.fixture
def installed(tmp_path):
    """A copy of the package, as an installer leaves it."""
    shutil.copytree(ROOT / "bluffsim", tmp_path / "site" / "bluffsim", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "site"


def test_an_upgrade_under_a_running_process_leaves_no_old_code_in_the_cache(tmp_path, installed):
    kernel, cache = installed / "bluffsim" / SUMS.replace(".", "/"), tmp_path / "cache"
    upgrade = f"import bluffsim.{SUMS}\nopen({f'{kernel}.py'!r}, 'a').write('NEW = 1')\n"
    with python("-c", upgrade + SMALL, cwd=tmp_path, BLUFFSIM_CACHE=cache, PYTHONPATH=installed) as process:
        assert said(process) == (f"compiled\n{ANSWER}", "")
    assert use(tmp_path, BLUFFSIM_CACHE=cache, PYTHONPATH=installed) == (f"compiled\n{ANSWER}", "")
    assert len(list(cache.iterdir())) == 1


def test_a_zip_has_the_keys_of_the_same_files_in_a_folder(tmp_path, installed):
    from bluffsim.sim.compiler import cache

    archive = shutil.make_archive(tmp_path / "package", "zip", installed)
    source = (
        "from bluffsim.sim.compiler import cache; print(cache.__file__, cache.sources('cheat'), cache.sources('donut'))"
    )
    with python("-c", source, cwd=tmp_path, PYTHONPATH=archive) as process:
        file, cheat, donut = said(process)[0].split()
    assert file.startswith(archive) and cache.sources("cheat") == cheat != donut == cache.sources("donut")
