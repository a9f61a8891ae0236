import gzip
import zipfile

import pytest

from bluffsim.sim.errors import InputError
from bluffsim.sim.files import MOST_BYTES, read_text

TEXT = "name = 'Zoë’s cœur'\n\nlives = 3\n"
WIDE = ["utf-8", "utf-16-le", "utf-16-be"]


def read(tmp_path, data):
    (tmp_path / "mine").write_bytes(data)
    return read_text(tmp_path / "mine", "rule file")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", e) for e in [*WIDE, "cp1252"]] + [("\ufeff", e) for e in [*WIDE, "utf-32-le", "utf-32-be", "utf-8-sig"]],
)
def test_every_encoding_and_line_ending_gives_the_same_text(tmp_path, mark, encoding, ending):
    assert read(tmp_path, (mark + TEXT.replace("\n", ending)).encode(encoding)) == TEXT


@pytest.mark.parametrize("encoding", WIDE)
def test_other_scripts_need_no_mark(tmp_path, encoding):
    text = "1,犬一,hat\n2,кошка,\n"
    assert read(tmp_path, text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", [*WIDE, "cp1252"])
def test_a_lone_odd_letter_is_not_misread(tmp_path, encoding):
    for letter in "ÀÌàñœßČŤż™€½✓犬🐶":
        for text in (f'name = "a{letter}s"\nbase = "classic"\n', f"BASE = 'simple'  # {letter * 20}\n"):
            if encoding != "cp1252" or letter.encode(encoding, "ignore"):
                assert read(tmp_path, text.encode(encoding)) == text


def test_the_size_limit_is_exact(tmp_path):
    assert len(read(tmp_path, b"a" * MOST_BYTES)) == MOST_BYTES
    with pytest.raises(InputError, match="over 1 MB"):
        read(tmp_path, b"a" * (MOST_BYTES + 1))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(b"a", mtime=0), "compressed"),
        (b"{\\rtf1\\ansi lives = 3}", "rich text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"caf\x81", "not a text file in UTF-8, UTF-16 or Windows-1252"),
        (TEXT.encode("utf-16")[:-1], "not a text file"),
    ],
)
def test_what_is_not_text_is_refused(tmp_path, data, cause):
    with pytest.raises(InputError, match=f"The rule file '.*mine' is .*{cause}"):
        read(tmp_path, data)


def test_a_workbook_is_recognised(tmp_path):
    with zipfile.ZipFile(tmp_path / "deck.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(InputError, match=r"is a workbook.*as CSV"):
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
