"""A report copies its input files beside the page, and its command works from that folder."""

import html
import re
import shlex
import shutil
from pathlib import Path

import pytest

from bluffsim import InputError
from bluffsim.reports.balance.folder import write_folder
from tests.processes import ROOT

DECK = "number,animal,clothing,donut\n" + "".join(f"{n},a{n},hat,no\n" for n in range(1, 7))
BOT = 'from pathlib import Path\nBASE = "simple"\nPath(__file__).with_name(".secret").read_text()\n'
BOT += "def claim(view):\n    return view.truth\n"
SMALL = "--players 3 --games 5 --seed 1 --no-compile"


def make(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def command_of(folder):
    page = Path(folder, "index.html").read_text(encoding="utf-8")
    return shlex.split(html.unescape(re.search(r"<code>bluffsim (report .*?)</code>", page)[1]))


@pytest.mark.parametrize("typed_in", [".", "elsewhere"])
def test_a_reader_with_only_the_folder_gets_the_same_figures(cli, tmp_path, monkeypatch, typed_in):
    make({"rules/a+b.toml": "base = 'judge'\ndeck = '../cards/ours.csv'", "cards/ours.csv": DECK, "elsewhere/x": ""})
    monkeypatch.chdir(typed_in)
    variant = tmp_path / "rules/a+b.toml" if typed_in == "elsewhere" else "rules/a+b.toml"
    first = cli(f"report --variant '{variant}:lives=2' --variant judge {SMALL} --format csv --out {tmp_path}/sent")
    for folder in ("rules", "cards"):
        shutil.rmtree(tmp_path / folder)
    monkeypatch.chdir(tmp_path / "sent")
    assert cli([*command_of("."), "--format", "csv"]).stdout == first.stdout != ""
    page = Path("index.html").read_text(encoding="utf-8")
    assert str(tmp_path) not in page and "Only in judge, the deck is assumed" in page


def test_nothing_hidden_is_copied_and_stale_copies_go(cli):
    make({"bots/mine.py": BOT, "bots/.secret": "key"})
    cli(f"report --variant number-bluff --strategy Me=bots/mine.py {SMALL}")
    assert [path.name for path in Path("report/bots").iterdir()] == ["mine.py"]
    cli(f"report --variant number-bluff {SMALL}")
    assert not Path("report/bots").exists()


NOSY = """import json, sys
from pathlib import Path
import bluffsim, helpers.odds
sys.path.append("lib")
from shared import NERVE
del sys.path[-1], sys.modules["shared"]
BASE = "base.py"
for name in ("../Documents/settings.json", "../Documents/keys.py", "notes.toml", "bots/keys.py", "bots/weights.bin"):
    Path(name).read_text()
bluffsim.load("bots/result.json")
def claim(view):
    return view.truth
"""


def test_only_named_rules_decks_and_python_files_are_copied(cli, monkeypatch):
    sent = {
        "bots/mine.py": NOSY,
        "bots/base.py": "BASE = 'simple'\ndef claim(view):\n    return view.truth\n",
        "bots/helpers/__init__.py": "",
        "bots/helpers/odds.py": "from . import tables",
        "bots/helpers/tables.py": "",
        "lib/shared.py": "NERVE = 1",
        "ours.toml": "base = 'number-bluff'\ndeck = 'ours.csv'",
        "ours.csv": DECK,
    }
    private = ["../Documents/settings.json", "../Documents/keys.py", "notes.toml", "bots/keys.py", "bots/weights.bin"]
    Path("work").mkdir()
    monkeypatch.chdir("work")
    make(sent | dict.fromkeys(private, "hunter2"))
    shutil.copy(ROOT / "tests/samples/format-1/run-partial.json", "bots/result.json")
    done = cli(f"report --variant ours.toml --strategy bots/mine.py {SMALL}")
    assert done.exit_code == 0, done.stderr
    found = {path.relative_to("report").as_posix() for path in Path("report").rglob("[!.]*.*")}
    assert {name for name in found if not name.startswith("donut-")} == {*sent, "index.html", "report.json"}
    page = Path("report/index.html").read_text(encoding="utf-8")
    assert all(name in page and name in done.stderr for name in [*private, "bots/result.json"])


def test_a_path_that_climbs_out_of_a_link_copies_the_file_that_was_read(cli):
    make({"far/rules/a.toml": "base = 'judge'\ndeck = '../deck.csv'", "far/deck.csv": DECK, "deck.csv": "private"})
    Path("rules").symlink_to("far/rules")
    assert cli(f"report --variant rules/a.toml {SMALL}").exit_code == 0
    assert [path.read_text() for path in Path("report").rglob("deck.csv")] == [DECK]


def test_an_input_that_lies_in_the_folder_stays_the_users(cli):
    make({"ours.toml": "base = 'judge'"})
    for variant in ("ours.toml", "ours.toml", "judge"):
        assert cli(f"report --variant {variant} {SMALL} --out .").exit_code == 0
    assert Path("ours.toml").read_text() == "base = 'judge'"


@pytest.mark.parametrize("name", ["donut-seats.csv", "Donut-Seats.csv"])
def test_an_input_is_not_written_over_a_file_of_the_report(cli, name):
    make({name: DECK})
    result = cli(f"report --variant judge:deck={name} {SMALL}")
    assert result.exit_code == 2 and "Rename it" in result.stderr


def test_no_copy_is_written_through_a_link(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/rules").symlink_to(tmp_path)
    with pytest.raises(InputError, match="is in the way"):
        write_folder(tmp_path / "out", {"rules/a.toml": b"1"})
