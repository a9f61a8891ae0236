import errno
import itertools
import json
import shutil
from pathlib import Path

import pytest

from bluffsim import InputError, RunError
from bluffsim.reports.balance.folder import MANIFEST, write_folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_only_a_reports_own_unedited_files_are_cleared_away(tmp_path):
    write_folder(tmp_path, {"stale.csv": b"1", "edited.csv": b"2", "index.html": b"old"})
    (tmp_path / "edited.csv").write_bytes(b"mine now")
    (tmp_path / "notes.csv").write_bytes(b"mine")
    write_folder(tmp_path, {"index.html": b"new"})
    (tmp_path / MANIFEST).unlink()
    assert contents(tmp_path) == {"edited.csv": b"mine now", "notes.csv": b"mine", "index.html": b"new"}


def test_a_users_file_is_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_bytes(b"my site")
    with pytest.raises(InputError, match=r"index\.html is not from a report"):
        write_folder(tmp_path, {"a.csv": b"1", "index.html": b"new"})
    assert contents(tmp_path) == {"index.html": b"my site"}


def test_a_manifest_reaches_nothing_outside_its_folder(tmp_path):
    write_folder(tmp_path / "out", {"a.csv": b"1"})
    (tmp_path / "a.csv").write_bytes(b"1")
    manifest = tmp_path / "out" / MANIFEST
    manifest.write_text(json.dumps({"../a.csv": json.loads(manifest.read_text())["a.csv"]}))
    write_folder(tmp_path / "out", {"index.html": b"new"})
    assert (tmp_path / "a.csv").exists()


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize(
    ("fault", "raised"), [(OSError(errno.ENOSPC, "No space"), RunError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failed_report_leaves_the_earlier_one_whole(tmp_path, monkeypatch, step, fault, raised):
    write_folder(tmp_path, {"a.csv": b"1", "stale.csv": b"2", "index.html": b"old"})
    before, real = contents(tmp_path), getattr(Path, step)

    def failing(path, argument):
        if path.name == "index.html":
            raise fault
        return real(path, argument)

    monkeypatch.setattr(Path, step, failing)
    with pytest.raises(raised):
        write_folder(tmp_path, {"a.csv": b"3", "b.csv": b"4", "index.html": b"new"})
    assert contents(tmp_path) == before


def everything(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("earlier", [{}, {"a.csv": b"1", "bots/old.py": b"2", "index.html": b"old"}])
def test_wherever_a_report_is_killed_the_next_one_clears_up(tmp_path, monkeypatch, earlier):
    """A kill leaves the folder as it is at that moment, so it is copied before each step."""
    out, numbers = tmp_path / "out", itertools.count()
    write_folder(out, earlier)
    (out / "notes.txt").write_bytes(b"mine")

    def after_a_copy(step):
        return lambda *given, **named: (shutil.copytree(out, tmp_path / str(next(numbers))), step(*given, **named))[1]

    with monkeypatch.context() as patch:
        for step in ("write_bytes", "replace", "unlink"):
            patch.setattr(Path, step, after_a_copy(getattr(Path, step)))
        write_folder(out, {"a.csv": b"3", "bots/new.py": b"4", "index.html": b"new"})
    moments = next(numbers)
    assert moments > 8
    for killed in (tmp_path / str(number) for number in range(moments)):
        write_folder(killed, last := {"a.csv": b"5", "index.html": b"last"})
        (killed / MANIFEST).unlink()
        assert everything(killed) == last | {"notes.txt": b"mine"}


@pytest.mark.parametrize("partial", [True, False])
def test_an_interrupted_report_is_not_sent_with_the_next(tmp_path, partial):
    write_folder(tmp_path / "partial", {"bot.py": b"1", "report.json": json.dumps({"partial": partial}).encode()})
    write_folder(tmp_path, {"index.html": b"new"})
    assert (tmp_path / "partial").exists() != partial
