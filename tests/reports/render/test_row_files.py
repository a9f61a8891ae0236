import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

import bluffsim
from bluffsim.reports.render import row_files
from bluffsim.reports.render.formats import as_csv
from bluffsim.sim.engine.jobs.runner import Progress

ODD = bluffsim.Strategy(name='=mine, "ø"', base="simple", parameters={"doubt": 0.3})


def run(**changes):
    usual = {"strategy": [ODD, "simple"], "games": 9000, "seed": 3, "threads": 2, "progress": False}
    return bluffsim.run("multi-card:max_turns=80", **usual | changes)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def rows():
    result = run(rows=True)
    assert result.rows["deal"].tolist() == list(range(1, 9001))
    assert result.rows["winner"].value_counts().sort_index().tolist() == result.seats["wins"].tolist()
    assert result.rows["winner"].isna().sum() == result.unfinished > 0
    return result.rows


def holds(file, rows):
    if file.endswith(".csv"):
        return Path(file).read_bytes() == as_csv(rows).encode()
    return pd.read_parquet(file).equals(rows)


@pytest.mark.parametrize("file", ["rows.csv", "rows.parquet"])
def test_a_file_gets_the_rows_that_memory_would(rows, file, monkeypatch):
    monkeypatch.setattr(row_files, "_ROW_GROUP", 2000)
    run(rows=file, games=3)
    assert run(rows=file).to_json() == run().to_json()
    assert holds(file, rows)


def test_an_earlier_parquet_file_stays_whole_until_the_new_one_is(rows, monkeypatch):
    run(rows="rows.parquet", games=3)
    monkeypatch.setattr(row_files, "_ROW_GROUP", 1)
    row_files.row_sink("rows.parquet", len(rows)).write(row_files.RowSink.encode(rows))  # and then it is killed
    assert len(pd.read_parquet("rows.parquet")) == 3 and len(list(Path().iterdir())) == 2
    run(rows="rows.parquet", games=4)
    assert len(pd.read_parquet("rows.parquet")) == 4 and len(list(Path().iterdir())) == 1


@pytest.mark.parametrize("file", ["rows.csv", "rows.parquet"])
def test_ctrl_c_leaves_a_row_for_each_game_counted_and_resuming_adds_the_rest(rows, file, monkeypatch):
    chunks = iter(range(3))

    def advance(self, games):
        if next(chunks) == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(bluffsim.Interrupted) as stop:
        patch.setattr(Progress, "advance", advance)
        run(rows=file, out="r.json")
    assert holds(file, rows[: stop.value.result.games])
    run(rows=file, out="r.json", resume=True)
    assert holds(file, rows)


@pytest.mark.parametrize(
    ("left", "games_played"),
    [
        (lambda text: text[:-12], 1000 + 2000 + 4000),  # the probe, both ends of the rows kept, and the rest
        (lambda text: text[: text.index("\n3001,") + 9], 1000 + 2000 + 6000),
        (lambda text: text.replace("\n4999,", "\n4990,"), 1000 + 2000 + 9000),
        (lambda text: text.replace("\n2,", "\n3,"), 1000 + 2000 + 9000),
        (lambda text: "", 1000 + 9000),
    ],
    ids=["ahead of the checkpoint", "behind it", "another end", "another start", "empty"],
)
def test_resuming_keeps_as_much_of_a_csv_as_is_right(rows, left, games_played, monkeypatch):
    run(out="r.json", games=5000)
    Path("rows.csv").write_bytes(left(as_csv(rows)).encode())
    played = []
    monkeypatch.setattr(Progress, "advance", lambda self, games: played.append(games))
    run(rows="rows.csv", out="r.json", resume=True)
    assert holds("rows.csv", rows)
    assert sum(played) == games_played


def test_rows_can_be_asked_for_afterwards(rows):
    run(out="r.json")
    assert run(out="r.json", resume=True, rows=True).rows.equals(rows)


def test_a_refused_run_leaves_the_rows_file_alone():
    run(out="r.json", rows="rows.csv", games=10)
    before = Path("rows.csv").read_bytes()
    with pytest.raises(bluffsim.InputError):
        run(out="r.json", rows="rows.csv", resume=True, seed=4)
    assert Path("rows.csv").read_bytes() == before


@pytest.mark.parametrize("file", ["rows.csv", "rows.parquet"])
def test_memory_is_flat(file, monkeypatch):
    monkeypatch.setattr(row_files, "_ROW_GROUP", 4000)
    monkeypatch.setattr("bluffsim.sim.engine.jobs.runner._LARGEST_CHUNK", 4096)
    monkeypatch.setattr("bluffsim.sim.engine.jobs.runner._CHUNK_SECONDS", 60)  # tracing is slow
    run(rows=file, games=10)
    tracemalloc.start()
    try:
        run(rows=file, games=120_000, threads=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8e6  # the rows come to over 15 MB as text, and over 20 MB as columns


@pytest.mark.parametrize("command", ["run --strategy simple", "compare simple simple:truth=0.2"])
@pytest.mark.parametrize(("suffix", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_the_commands_write_both_kinds_of_row(cli, command, suffix, read):
    files = f"--rows g.{suffix} --decisions d.{suffix} --decision-games 2 --out r.json"
    assert cli(f"{command} --variant alternating --games 50 --seed 1 {files}").exit_code == 0
    games, decisions = read(f"g.{suffix}"), read(f"d.{suffix}")
    assert len(games) == bluffsim.load("r.json").games
    assert decisions.groupby(["deal", "seating"])["turn"].max().tolist() == games["turns"][:2].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--rows rows.xlsx", "must end in .csv or .parquet"),
        ("--decisions nowhere/d.csv", "no folder"),
        ("--rows a.csv --decisions ./a.csv", "--rows and --decisions name the same file"),
        ("--rows a.csv --out a.csv", "--out and --rows name the same file"),
        ("--decision-games 5", "needs --decisions"),
        ("--decisions d.csv --decision-games 0", "from 1 to 10,000"),
        ("--rows a.parquet --games 2B", "at most 1,000,000,000 games"),
    ],
)
def test_wrong_files_are_refused(cli, options, message):
    refused = cli(f"run {options}")
    assert refused.exit_code == 2 and message in refused.stderr
    assert not list(Path().iterdir())


def test_parquet_names_its_extra(cli, monkeypatch):
    monkeypatch.setattr(row_files, "find_spec", lambda name: None)
    refused = cli("run --rows a.parquet")
    assert refused.exit_code == 2 and "pip install pyarrow" in refused.stderr
