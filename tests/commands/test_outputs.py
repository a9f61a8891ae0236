"""No output overwrites an input, another output, or the file of another run."""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import bluffsim
from bluffsim import InputError, RunError
from bluffsim.analyses.rule_search.search import RuleSearch
from bluffsim.reports import checkpointer
from bluffsim.reports.storage import result_file
from bluffsim.sim.engine.jobs.runner import Progress, Runner
from bluffsim.sim.util import files
from tests.processes import ROOT, python, wait_for

SAMPLES = ROOT / "tests" / "samples" / "format-1"
BOT = """from pathlib import Path
import numpy as np
import nerves
BASE = "base.py"
WEIGHT = float(np.loadtxt(Path(__file__).with_name("weights.csv")))

def doubt(view, extra=0.1):
    return view.luck < nerves.NERVE + WEIGHT + extra
"""
DUEL = "--variant number-bluff:players=2,lives=2,deck=deck.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("deck.csv", "policy.json"):
        shutil.copy(SAMPLES / name, name)
    shutil.copy(SAMPLES / "run-partial.json", "unfinished.json")
    Path("bot.py").write_text(BOT)
    Path("base.py").write_text("BASE = 'simple'\n\ndef doubt(view):\n    return False\n")
    Path("nerves.py").write_text("NERVE = 0.1\n")
    Path("weights.csv").write_text("0.05\n")
    Path("house.toml").write_text('base = "number-bluff"\nplayers = 2\ndeck = "deck.csv"\n')
    Path("sub").mkdir()


def run(**changes):
    return bluffsim.run(**{"strategy": "simple", "games": 5, "seed": 1, "progress": False} | changes)


@pytest.fixture
def all_replaceable(monkeypatch):
    """An input is safe even if it looks like an output, or if --overwrite is given."""
    monkeypatch.setattr(result_file, "is_own_output", lambda path: True)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refused(cli, monkeypatch):
    def attempt(line):
        before = contents()
        with monkeypatch.context() as patch:
            patch.setattr(Runner, "chunks", lambda *arguments: pytest.fail("it began to play"))
            result = cli(line)
        assert (result.exit_code, result.stdout) == (2, "")
        assert contents() == before
        return result.stderr

    return attempt


@pytest.mark.parametrize(
    "line",
    [
        "tune bot.py --out bot.py",
        "tune simple --against bot.py --out nerves.py",
        "exploit bot.py --out base.py",
        "run --strategy bot.py --rows weights.csv",
        "run --strategy bot.py --out bot.py --overwrite",
        "compare bot.py simple --decisions weights.csv",
        "sweep --strategy bot.py --vary extra=0,1 --out ./sub/../bot.py",
        "sweep --variant number-bluff --players 2 --vary deck=assumed,deck.csv --out deck.csv",
        "run --variant house.toml --out house.toml",
        "run --variant house.toml --rows deck.csv",
        "solve --variant house.toml --out deck.csv",
        f"run {DUEL} --strategy policy.json --out policy.json",
        f"replay {DUEL} --out deck.csv",
    ],
)
@pytest.mark.usefixtures("all_replaceable")
def test_an_input_is_no_output(refused, line):
    assert "it is also an input" in refused(line)


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("run --strategy bot.py --out link.json", "bot.py"),
        ("run --strategy bot.py --rows link.csv", "nerves.py"),
        ("compare bot.py simple --chart link.svg", "weights.csv"),
        ("report --variant house.toml --chart link.png", "deck.csv"),
        ("show policy.json --chart link.png", "policy.json"),
        ("run --strategy link.py --out nerves.py", "nerves.py"),
    ],
)
@pytest.mark.usefixtures("all_replaceable")
def test_a_link_hides_no_input(refused, link, line, target):
    link(target, next(word for word in line.split() if word.startswith("link")))
    assert "it is also an input" in refused(line)


def test_a_replay_keeps_the_result_that_it_tells(refused):
    run(out="r.json")
    assert "it is also an input" in refused("replay r.json --out r.json")
    with pytest.raises(InputError, match="also an input"):
        bluffsim.replay(bluffsim.load("r.json")).save("r.json")


@pytest.mark.usefixtures("all_replaceable")
def test_a_result_remembers_its_inputs(monkeypatch):
    result = run(strategy="bot.py", compile=False)
    Path("c.svg").symlink_to("weights.csv")
    before = contents()
    with monkeypatch.context() as patch:
        patch.chdir("sub")
        for name in ("bot.py", "base.py", "nerves.py", "weights.csv"):
            with pytest.raises(InputError, match="also an input"):
                result.save(f"../{name}", overwrite=True)
        with pytest.raises(InputError, match="also an input"):
            result.chart("../c.svg")
    assert contents() == before
    result.save("deck.csv")  # which this run did not read
    bluffsim.load("deck.csv").save("deck.csv")
    assert Path("deck.csv").read_text() == result.to_json()


@pytest.mark.usefixtures("all_replaceable")
def test_a_module_that_was_imported_earlier_is_an_input(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "nerves", __import__("nerves"))
    Path("sub/far.py").write_text("import nerves\n\ndef doubt(view):\n    return view.luck < nerves.NERVE\n")
    with pytest.raises(InputError, match="also an input"):
        run(strategy="sub/far.py", out="nerves.py")
    monkeypatch.undo()
    del sys.modules["nerves"]


@pytest.mark.usefixtures("all_replaceable")
def test_a_database_is_an_input(refused):
    with closing(sqlite3.connect("odds.db")) as database:
        database.execute("create table odds (odds)")
    Path("base.py").write_text(f"import sqlite3\nsqlite3.connect('odds.db').close()\n{Path('base.py').read_text()}")
    assert "it is also an input" in refused("run --strategy base.py --out odds.db")


@pytest.mark.parametrize("reader", ["pd.read_parquet", "pq.read_table", "pq.ParquetFile"])
@pytest.mark.usefixtures("all_replaceable")
def test_a_parquet_file_is_an_input(refused, reader):
    pd.DataFrame({"odds": [0.1]}).to_parquet("odds.parquet")
    top = f"import pandas as pd, pyarrow.parquet as pq\n{reader}(__file__.replace('base.py', 'odds.parquet'))\n"
    Path("base.py").write_text(top + Path("base.py").read_text())
    assert "it is also an input" in refused("run --strategy base.py --decisions odds.parquet")
    assert sys.getprofile() is None


@pytest.mark.parametrize("output", ["out", "rows"])
@pytest.mark.usefixtures("all_replaceable")
def test_a_file_that_is_first_opened_in_a_game_is_kept(output):
    def doubt(view):
        return view.luck < float(Path("weights.csv").read_text())

    with pytest.raises(InputError, match="also an input"):
        run(strategy=doubt, compile=False, **{output: "weights.csv"})
    assert Path("weights.csv").read_text() == "0.05\n"


def test_a_report_keeps_its_own_files_if_they_are_read_or_edited(cli, refused):
    line = "report --variant judge --players 3 --strategy simple --games 1"
    assert cli(line).exit_code == 0
    Path("reader.py").write_text("open('report/donut-seats.csv').close()\n\ndef guess(view):\n    return 0\n")
    assert "it is also an input" in refused(f"{line} --strategy reader.py")
    assert "name the same file" in refused(f"{line} --chart report/donut-seats.svg")
    Path("report/index.html").write_text("with my notes")
    assert "index.html has been edited" in refused(line)


WANT = "sweep --variant number-bluff --players 3 --vary lives=1,2 --want minutes<100 --games 200 --seed 1"


@pytest.mark.parametrize(
    "line",
    [
        "run --out bot.py",
        "tune simple --out settings.json",
        "solve --out deck.csv",
        "run --rows deck.csv",
        "run --rows mine.parquet",
        "compare --decisions weights.csv",
        "run --chart logo.svg",
        "report --chart photo.png",
        f"{WANT} --best house.toml",
    ],
)
def test_no_output_replaces_a_file_of_the_users(refused, line):
    for name, text in {"settings.json": '{"format": 1}', "logo.svg": "<svg/>", "photo.png": "PNG"}.items():
        Path(name).write_text(text)
    pd.DataFrame({"odds": [0.1]}).to_parquet("mine.parquet")
    assert "a file that you made or edited" in refused(line)


@pytest.mark.parametrize("command", ["run", "tune simple", WANT])
def test_no_other_result_replaces_a_policy(refused, command):
    assert "only `solve` replaces" in refused(f"{command} --out policy.json")
    bluffsim.load("policy.json").save("policy.json")
    assert "policy" in json.loads(Path("policy.json").read_text())


@pytest.mark.parametrize(("table", "chart"), [("csv", "svg"), ("parquet", "png")])
def test_earlier_outputs_and_empty_files_are_replaced(cli, table, chart):
    Path("r.json").touch()
    line = f"run --strategy simple --games 2 --out r.json --rows r.{table} --decisions d.{table} --chart c.{chart}"
    for seed in (1, 2):
        before = contents()
        assert cli(f"{line} --seed {seed}").exit_code == 0
        assert len(contents().items() - before.items()) == 4


def test_the_best_rules_are_replaced_until_they_are_edited(cli, refused, monkeypatch):
    line, best = f"{WANT} --best best.toml --out r.json", Path("best.toml")
    assert [cli(line).exit_code, cli(line).exit_code] == [0, 0]
    edited, play = best.read_text().replace("lives = ", "lives = 1"), RuleSearch.play
    monkeypatch.setattr(RuleSearch, "play", lambda *given: (play(*given), best.write_text(edited)))
    done = cli(line)
    assert done.exit_code == 1 and "made or edited" in done.stderr and bluffsim.load("r.json").best_file is None
    assert "made or edited" in refused(line) and best.read_text() == edited


@pytest.mark.parametrize("names", [("games", "Games"), ("caf\xe9", "cafe\u0301")])
def test_names_that_macos_takes_for_one_are_not_two_outputs(refused, names):
    assert "name the same file" in refused("run --rows {}.csv --decisions {}.csv".format(*names))


def test_two_outputs_are_two_files(refused):
    Path("rows.csv").touch()
    os.link("rows.csv", "link.csv")
    assert "--rows and --decisions name the same file" in refused("run --rows rows.csv --decisions link.csv")
    assert "--out and --rows name the same file" in refused("compare --out a.csv --rows sub/../a.csv")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_unfinished_result_is_known_however_it_was_saved_again(refused, encoding):
    file = Path("unfinished.json")
    data = json.loads(file.read_text()) | {"version": "0.1 é"}
    file.write_text("\r\n" * 80 + json.dumps(data, sort_keys=True, ensure_ascii=False), encoding)
    assert bluffsim.load(file).partial
    os.link(file, "link.csv")
    for line in ("run --out unfinished.json", "tune simple --out unfinished.json", "run --rows link.csv"):
        assert "holds an unfinished run" in refused(line)
    file.write_text(json.dumps(data)[:-99], encoding)
    assert "is damaged" in refused("run --out unfinished.json")


def test_a_second_run_is_refused_until_the_first_is_killed(cli, tmp_path, tmp_path_factory, monkeypatch):
    locks, logs, before = tmp_path_factory.mktemp("locks"), tmp_path_factory.mktemp("logs"), set(Path().iterdir())
    monkeypatch.setattr(tempfile, "tempdir", str(locks))
    line = f"run --variant multi-card --seed 1 --threads 1 --out {tmp_path}/r.json --rows {tmp_path}/r.csv"
    with python("-m", "bluffsim", *line.split(), "--games", "1T", cwd=logs, TMPDIR=locks) as first:
        wait_for(Path("r.json").exists, first)
        for other in (f"{line} --resume", "run --out r.json --overwrite", "compare --decisions sub/../r.csv"):
            second = cli(other)
            assert second.exit_code == 2 and "another run is writing it" in second.stderr
        with pytest.raises(InputError, match="another run"):
            run().save("r.json", overwrite=True)
    assert cli(f"{line} --resume --games {bluffsim.load('r.json').games + 1}").exit_code == 0
    assert set(Path().iterdir()) - before == {Path("r.json"), Path("r.csv")}
    assert list(locks.iterdir()) == []


@pytest.fixture
def reader(monkeypatch):
    """As on Windows: while it has `r.json` open, which is for so many tries, that cannot be replaced."""
    replace, tries = Path.replace, []

    def unless_open(draft, target):
        if target.name == "r.json" and tries and tries.pop():
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", unless_open)
    return lambda count: tries.extend([True] * count)


def test_a_save_waits_for_a_reader(reader):
    reader(3)
    run().save("r.json")
    assert bluffsim.load("r.json").games == 5


def test_a_reader_who_stays_costs_a_checkpoint_but_not_the_run(reader, monkeypatch):
    monkeypatch.setattr(files, "READER_SECONDS", 0)
    monkeypatch.setattr(checkpointer, "FIRST_SAVE_SECONDS", 0)
    monkeypatch.setattr(checkpointer, "SAVE_SECONDS", 0)
    monkeypatch.setattr(checkpointer, "SAVING_SHARE", 1)
    reader(1)
    assert run(out="r.json", games=3000).to_json() == Path("r.json").read_text()
    monkeypatch.setattr(Progress, "advance", lambda self, games: reader(2))
    with pytest.raises(RunError, match="open in another program") as caught:
        run(out="r.json", games=4000)
    assert (caught.value.result.games, bluffsim.load("r.json").games) == (4000, 3000)
