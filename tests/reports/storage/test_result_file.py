"""Opening what `--out` saved."""

import json
from pathlib import Path

import pandas as pd
import pytest

import bluffsim
from bluffsim import InputError
from bluffsim.reports.storage import result_file

SAMPLES = Path(__file__).parents[2] / "samples"
RUN = SAMPLES / "format-1" / "run-partial.json"
COMPARE = SAMPLES / "format-1" / "compare.json"
TINY = "--variant number-bluff --seed 1"


def edited(folder, change, sample=RUN, *, sealed=True):
    data = json.loads(sample.read_text())
    change(data)
    (folder / "edited.json").write_text(json.dumps(result_file.with_checksum(data) if sealed else data))
    return folder / "edited.json"


def test_a_run_holds_its_deck_and_needs_no_strategy_file(cli):
    Path("deck.csv").write_bytes((SAMPLES.parent.parent / "examples" / "deck.csv").read_bytes())
    Path("bot.py").write_text("BASE = 'simple:truth=0.8'\n")
    result = bluffsim.run("animal-bluff:deck=deck.csv,lives=2/3/3/3", strategy=["bot.py", "simple"], games=500)
    result.save("r.json")
    Path("deck.csv").unlink()
    Path("bot.py").write_text("open('it ran', 'w')\n")
    opened = bluffsim.load("r.json")
    assert (opened.to_json(), opened.to_csv(), repr(opened)) == (result.to_json(), result.to_csv(), repr(result))
    assert cli("show r.json --chart r.png").exit_code == 0
    assert {file.name for file in Path().iterdir()} == {"bot.py", "r.json", "r.png"}


@pytest.mark.parametrize(
    "line",
    [
        f"compare simple simple:truth=0.9 random {TINY} --games 300",
        f"sweep --vary lives=1,2 --vary truth=0.2,0.5 --strategy simple {TINY} --games 300",
        f"tune simple --against random {TINY} --games 50k",
        "exploit simple --variant number-bluff:lives=1,players=2 --seed 1",
    ],
    ids=lambda line: line.split()[0],
)
def test_any_commands_result_shows_as_it_did(cli, line):
    printed = {kind: cli(f"{line} --format {kind} --out r.json").stdout for kind in ("table", "csv")}
    assert json.loads(Path("r.json").read_text())["command"] == line.split()[0]
    for kind, text in (printed | {"json": Path("r.json").read_text()}).items():
        assert cli(f"show r.json --format {kind}").stdout == text != ""


def test_a_replay_has_every_format_and_can_be_saved(cli):
    line = f"replay {TINY} --strategy simple"
    assert cli(f"{line} --out r.json").stdout == cli(line).stdout
    for kind in ("json", "csv", "markdown"):
        assert cli(f"show r.json --format {kind}").stdout == cli(f"{line} --format {kind}").stdout != ""
    assert "wins" in bluffsim.load("r.json").lines["text"].iloc[-1]


def test_a_saved_search_keeps_its_estimates_and_the_line_to_paste(tmp_path):
    result = bluffsim.tune("simple:truth=0", against="simple", variant="number-bluff", games="20k", seed=1)
    result.save(tmp_path / "r.json")
    opened = bluffsim.load(tmp_path / "r.json")
    assert "--strategy simple:" in repr(opened) == repr(result)
    assert (opened.gain.low, opened.values) == (result.gain.low, result.values)


def test_a_saved_comparison_has_tables_but_no_chart(cli):
    result = bluffsim.load(COMPARE)
    assert isinstance(result.matchups, pd.DataFrame) and "ranking" in dir(result)
    assert "<table>" in result._repr_html_()
    assert not hasattr(result, "seats")
    refused = cli(["show", str(COMPARE), "--chart", "c.png"])
    assert (refused.exit_code, refused.stdout) == (2, "") and "no chart" in refused.stderr


def test_another_programs_rewriting_is_no_damage(tmp_path):
    whole = json.loads(
        RUN.read_text(), parse_float=lambda text: int(float(text)) if text.endswith(".0") else float(text)
    )
    (tmp_path / "r.json").write_text(json.dumps(whole, sort_keys=True, ensure_ascii=False), encoding="utf-16")
    assert bluffsim.load(tmp_path / "r.json").games == whole["games"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "it is empty"),
        (b'{"format": 1, "games"', "not JSON"),
        (b"\x80\x04\x95", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"format": 1, "games": NaN}', "not JSON"),
        (b"[1]", "no format number"),
        (b'{"format": "1"}', "no format number"),
        (b'{"format": 1}', "is missing"),
        (b'{"format": 1, "command": "run"}', "field required"),
        (b'{"format": 99}', "format 99, which is newer"),
    ],
    ids=range(10),
)
def test_what_is_no_result_gets_one_message(cli, text, message):
    Path("r.json").write_bytes(text)
    refused = cli("show r.json")
    assert refused.exit_code == 2 and message in refused.stderr and refused.stderr.count("\n") == 1


def test_a_missing_or_huge_file_is_named(cli, monkeypatch):
    assert "'r.json' does not exist" in cli("show r.json").stderr
    monkeypatch.setattr(result_file, "MAX_BYTES", 100)
    assert "too large" in cli(["show", str(RUN)]).stderr


@pytest.mark.parametrize("sample", [RUN, COMPARE], ids=["run", "compare"])
def test_a_changed_digit_is_noticed(tmp_path, sample):
    with pytest.raises(InputError, match="checksum"):
        bluffsim.load(edited(tmp_path, lambda data: data.update(seed=data["seed"] + 1), sample, sealed=False))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data["rules"].update(deck="deck.csv"), "must hold its deck, not name a file"),
        (lambda data: data["rules"].update(players=40), "players cannot be '40'"),
        (lambda data: data.update(game="os"), "no game 'os'"),
        (lambda data: data["checkpoint"].update(line_up=[0, 7, 1, 1]), "do not add up"),
        (lambda data: data["checkpoint"]["tally"]["sums"].update(games=[1, 0]), "do not add up"),
        (lambda data: data["checkpoint"]["tally"]["sums"].pop("seat wins"), "'seat wins' is missing"),
        (lambda data: data["checkpoint"]["tally"]["sums"].update({"lies 0": [1] * 9}), "damaged"),
        (lambda data: data["checkpoint"]["tally"]["histograms"]["turns"]["counts"].pop(), "damaged"),
    ],
    ids=range(8),
)
def test_a_checksum_is_not_taken_on_trust(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        bluffsim.load(edited(tmp_path, change))


def test_saved_text_stays_text(tmp_path, cli):
    def change(data):
        data["shown"]["page"][0]["text"] = "\x1b[2J<script>"
        data["shown"]["table"]["strategy"][0] = "=1+1"

    result = bluffsim.load(edited(tmp_path, change, COMPARE))
    assert "\x1b" not in repr(result) and "<script>" not in result._repr_html_() and ",'=1+1," in result.to_csv()
