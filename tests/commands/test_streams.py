"""Whatever becomes of stdout and stderr, there is one message at most, and every file is written."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import bluffsim
from bluffsim.commands import cli as group
from tests.processes import PATIENCE, ROOT

RESULTS = sorted((ROOT / "tests" / "samples").glob("*/*.json"))
RUN = "run --variant multi-card --games 50 --seed 1 --out r.json --rows r.csv"
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")


def shell(line, folder, **streams):
    command = ["sh", "-c", f'exec "$0" -m bluffsim {line}', sys.executable]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=folder, env=variables, text=True, timeout=PATIENCE, **options)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    rows = tmp_path_factory.mktemp("whole") / "r.csv"
    return {"r.json": bluffsim.run("multi-card", games=50, seed=1, rows=rows).to_json(), "r.csv": rows.read_text()}


def written(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@posix
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_stdout_that_cannot_be_written_gets_one_message(tmp_path, whole, redirection):
    for line in (RUN, "--help"):
        ended = shell(f"{line} {redirection}", tmp_path)
        assert ended.returncode == 1 and ended.stderr.startswith("Error: The output could not be printed: ")
        assert ended.stderr.count("\n") == 1
    assert written(tmp_path) == whole


@posix
def test_a_reader_that_has_left_gets_silence(tmp_path, whole):
    reading, writing = os.pipe()
    os.close(reading)
    ended = shell("replay --variant multi-card --seed 1 --out p.json", tmp_path, stdout=writing)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (1, "")
    assert bluffsim.load(tmp_path / "p.json").winner


@posix
@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&- <&-"])
def test_stderr_that_cannot_be_written_changes_nothing(tmp_path, whole, redirection):
    ended = shell(f"{RUN} --resume --format json {redirection}", tmp_path)  # which remarks that there is no file yet
    assert (ended.returncode, ended.stdout, written(tmp_path)) == (0, whole["r.json"], whole)
    assert shell(f"run --games 0 {redirection}", tmp_path).returncode == 2


def test_python_needs_no_stderr(tmp_path, monkeypatch, capsys):
    (closed := io.StringIO()).close()
    for place, stream in enumerate([None, closed]):
        monkeypatch.setattr(sys, "stderr", stream)
        assert bluffsim.run("multi-card", games=5, out=tmp_path / f"{place}.json", resume=True).games == 5
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "cp437"])
def test_every_result_prints_in_any_encoding(monkeypatch, encoding):
    named = bluffsim.Strategy(name="Zoë 犬", base="simple")
    results = [*map(bluffsim.load, RESULTS), bluffsim.replay(strategy=named, variant="multi-card", seed=1)]
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding))
    print(*results, results, flush=True)
    printed = stream.buffer.getvalue().decode(encoding)
    assert "\\u72ac" in printed and "\\u2" not in printed  # only a user's own characters lack a stand-in


def test_every_result_prints_to_a_file_as_windows_opens_it():
    file = io.TextIOWrapper(io.BytesIO(), "cp1252")
    print(*map(bluffsim.load, RESULTS), file=file, flush=True)
    assert "more than its fair share, - less" in " ".join(file.buffer.getvalue().decode("cp1252").split())


@pytest.mark.parametrize("name", ["run", "compare", "sweep"])
def test_a_switch_is_off_until_it_is_given(name):
    command = group.get_command(click.Context(group), name)
    usual, given = (command.make_context(name, words).params for words in ([], ["--no-compile", "--resume"]))
    assert (usual["compile"], usual["resume"], given["compile"], given["resume"]) == (True, False, False, True)


def test_a_checkout_without_links_plays_from_its_root(tmp_path, whole):
    for name in ("bluffsim", "analyses", "reports", "sim", "strategies"):
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for link in filter(Path.is_symlink, (tmp_path / "bluffsim").iterdir()):
        target = str(link.readlink())
        link.unlink()
        link.write_text(target)
    code = "import bluffsim; print(bluffsim.run('multi-card', games=50, seed=1).to_json(), bluffsim.sim.__file__)"
    ended = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert ended.stdout == f"{whole['r.json']} {tmp_path / 'sim' / '__init__.py'}\n", ended.stderr
