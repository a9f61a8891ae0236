"""Users' text files are read in the usual encodings, and outputs are written atomically."""

import gzip
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import MAX_BYTES, Draft, check_writable, read_text, write_file
from bluffsim.sim.util.text import command_line

TEXT = "name = 'Zoë’s cœur'\n\nlives = 3\n"
WIDE = ["utf-8", "utf-8-sig", "utf-16"]


def read(tmp_path, data):
    (tmp_path / "mine").write_bytes(data)
    return read_text(tmp_path / "mine", "rule file")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_every_encoding_and_line_ending_gives_the_same_text(tmp_path, mark, encoding, ending):
    assert read(tmp_path, (mark + TEXT.replace("\n", ending)).encode(encoding)) == TEXT


@pytest.mark.parametrize("encoding", WIDE)
def test_other_scripts_are_read(tmp_path, encoding):
    text = "1,犬一,hat\n2,кошка,\n"
    assert read(tmp_path, text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", [*WIDE, "cp1252"])
def test_a_lone_odd_letter_is_not_misread(tmp_path, encoding):
    for letter in bytes(range(128, 256)).decode("cp1252", "ignore") + "ČŤż✓犬🐶":
        for text in (f'name = "a{letter}s"\nbase = "classic"\n', f"BASE = 'simple'  # {letter * 20}\n", f"{letter}a"):
            if encoding != "cp1252" or letter.encode(encoding, "ignore"):
                assert read(tmp_path, text.encode(encoding)) == text


def test_the_size_limit_is_exact(tmp_path):
    assert len(read(tmp_path, b"a" * MAX_BYTES)) == MAX_BYTES
    with pytest.raises(InputError, match="over 1 MB"):
        read(tmp_path, b"a" * (MAX_BYTES + 1))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(b"a", mtime=0), "not a text file"),
        (TEXT.encode("utf-16-le"), "not a text file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"caf\x81", "not a text file in UTF-8, UTF-16 or Windows-1252"),
        (TEXT.encode("utf-16")[:-1], "not a text file"),
    ],
)
def test_what_is_not_text_is_refused(tmp_path, data, cause):
    with pytest.raises(InputError, match=f"The rule file '.*mine' is .*{cause}"):
        read(tmp_path, data)


def test_a_workbook_is_refused_with_advice(tmp_path):
    with zipfile.ZipFile(tmp_path / "deck.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(InputError, match=r"is not a text file.*as CSV"):
        read_text(tmp_path / "deck.xlsx", "deck file")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone\x1b[2J", "does not exist"), (".", "is a folder"), ("a\0", "not a valid path"), ("a" * 999, "cannot be")],
    ids=["missing", "folder", "nul", "long"],
)
def test_a_bad_path_is_named_in_printable_text(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_text(tmp_path / name, "deck file")
    assert str(caught.value).isprintable()


def test_an_empty_file_is_empty_text(tmp_path):
    assert [read(tmp_path, "".encode(encoding)) for encoding in WIDE] == [""] * 3


def test_the_next_write_removes_a_killed_ones_draft_and_no_other(tmp_path):
    Draft(tmp_path / "a[1].json").path.write_text("half")
    other = Draft(tmp_path / "b.json").path
    write_file(tmp_path / "a[1].json", b"whole")
    assert set(tmp_path.iterdir()) == {tmp_path / "a[1].json", other}


def test_two_processes_may_write_one_file_at_once(tmp_path, monkeypatch):
    commit = Draft.commit

    def overtaken(draft):
        monkeypatch.setattr(Draft, "commit", commit)
        write_file(tmp_path / "kernel", b"same")
        commit(draft)

    monkeypatch.setattr(Draft, "commit", overtaken)
    write_file(tmp_path / "kernel", b"same")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"same"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_private_file_stays_private(tmp_path):
    (file := tmp_path / "r.json").touch(0o600)
    write_file(file, b"new")
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_folder_that_refuses_files_is_tried_once(tmp_path, monkeypatch):
    """Windows calls every folder writable, and `tempfile` then takes a refusal for a name that is in use."""
    tries = []

    def refuse(path, *arguments):
        tries.append(path)
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Access is denied"):
        patch.setattr("os.open", refuse)
        patch.setattr(tempfile, "_mkstemp_inner", None)
        check_writable(tmp_path / "r.json", "result file")
    assert [Path(path).parent for path in tries] == [tmp_path]


@pytest.mark.parametrize(
    ("word", "posix", "windows"),
    [
        ("multi-card+my_rule.py:a=1", "multi-card+my_rule.py:a=1", "multi-card+my_rule.py:a=1"),
        ("3,5", "3,5", '"3,5"'),
        ("Tom & Jo's", "'Tom & Jo'\"'\"'s'", '"Tom & Jo\'s"'),
        ("C:\\my rules\\a.toml", "'C:\\my rules\\a.toml'", '"C:\\my rules\\a.toml"'),
        ("Jo's $(prize)", "'Jo'\"'\"'s $(prize)'", "'Jo''s $(prize)'"),
        ("", "''", '""'),
    ],
)
def test_a_command_is_quoted_for_the_systems_shell(monkeypatch, word, posix, windows):
    for platform, expected in [("linux", posix), ("win32", windows)]:
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            line = command_line(["--title", word])
        assert line == f"--title {expected}"
