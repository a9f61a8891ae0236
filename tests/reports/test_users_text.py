"""Names that a user chose stay plain text in CSV files and in charts."""

from pathlib import Path

import pandas as pd
import pytest

from bluffsim.reports.render.formats import as_csv


@pytest.mark.parametrize("kind", [object, "string", "category"])
def test_csv_spells_out_control_characters_and_keeps_the_rest(kind):
    cells = ["\x1b[2J", r"\x1b[2J", "a\r\nb\0\x9b", "\u202eb", "\xa0=1", "👩\u200d🔧\xa0é"]
    text = as_csv(pd.DataFrame({"bell\a": pd.Series(cells, dtype=kind)}))
    expected = [r"bell\x07", r"\x1b[2J", r"\x1b[2J", r"a\r\nb\x00\x9b", r"\u202eb", "'\xa0=1", cells[-1], ""]
    assert text.split("\n") == expected


def test_no_csv_that_a_command_writes_has_a_control_character(cli):
    name = "simple:truth=\t0.5\x1f"
    run = ["run", "--variant", "judge", "--strategy", name, "--games", "5", "--format", "csv"]
    texts = [cli([*run, "--rows", "rows.csv", "--decisions", "decisions.csv"]).stdout]
    cli(["report", "--variant", "judge", "--players", "3", "--strategy", name, "--games", "5"])
    texts += [Path(file).read_text() for file in ("rows.csv", "decisions.csv", "report/donut-seats.csv")]
    for text in texts:
        assert r"truth=\t0.5\x1f" in text and text.replace("\n", "").isprintable()


@pytest.mark.parametrize("line", ["run --chart chart.png", "run --chart chart.svg", "report --players 3"])
def test_a_font_that_lacks_a_character_gives_one_warning(cli, line):
    Path("rules.toml").write_text('name = "台所 Zoë"\nbase = "judge"', encoding="utf-8")
    told = cli(f"{line} --variant rules.toml --games 5").stderr
    assert told.count("font lacks") == 1 and "lacks 台 所, so" in told


def test_a_font_that_has_the_name_is_not(cli):
    Path("rules.toml").write_text('name = "Zoë\xa0Żółw"\nbase = "judge"', encoding="utf-8")
    assert "font" not in cli("run --variant rules.toml --games 5 --chart chart.png").stderr
