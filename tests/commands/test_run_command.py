import csv
import io
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bluffsim.sim.engine.match import Match

ROOT = Path(__file__).parents[2]
SMALL = "run --variant multi-card --strategy simple --games 2000 --seed 1"
CARDS = "number,animal,clothing,donut\n1,$a$ <b>,hat,x\n2,[red]cat,glasses,\n3,=cow,bowtie,x\n4,owl,,\n"


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_json_has_the_promised_keys(cli):
    result = strict(cli(f"{SMALL} --format json").stdout)
    assert (result["format"], result["variant"], result["seed"], result["games"]) == (1, "multi-card", 1, 2000)
    assert result["rules"]["max_cards"] == "all" and len(result["rules"]) == 20
    assert [seat["seat"] for seat in result["seats"]] == [1, 2, 3, 4]
    assert sum(seat["wins"] for seat in result["seats"]) + result["unfinished"] == 2000
    assert all(seat["low"] < seat["win_rate"] == seat["wins"] / 2000 < seat["high"] for seat in result["seats"])
    assert result["strategies"][0]["strategy"] == "simple"
    assert result["turns"]["median"] < result["turns"]["mean"] < result["turns"]["p90"]


def test_out_holds_the_json_whatever_the_format(cli):
    printed = strict(cli(f"{SMALL} --format json").stdout)
    assert cli(f"{SMALL} --format markdown --out saved.json").stdout.startswith("**multi-card: 2,000 games")
    assert printed.items() <= strict(Path("saved.json").read_text()).items()


def test_csv_is_one_tidy_table(cli):
    rows = list(csv.DictReader(io.StringIO(cli(f"{SMALL} --format csv").stdout)))
    assert sum(float(row["value"]) for row in rows if row["seat"]) == pytest.approx(1)
    assert {"win_rate", "unfinished", "turns_mean", "lies", "calls", "right_calls"} <= {row["measure"] for row in rows}


def test_the_table_fits_a_screen_without_colour(cli):
    text = cli(SMALL).stdout
    assert len(text.splitlines()) <= 30 and "\x1b" not in text
    for part in ("Cheat for 4 players", "seed 1", "fair share", "Unfinished", "plays that are lies", "†"):
        assert part in text


def test_a_drawn_seed_repeats_the_run(cli):
    first = cli("run --games 50 --strategy simple --format json").stdout
    assert cli(f"run --games 50 --strategy simple --format json --seed {strict(first)['seed']}").stdout == first


@pytest.mark.parametrize("games", ["1000", "1_000", "1,000", "1e3", "1k", "0.001M"])
def test_spellings_of_a_number_of_games(cli, games):
    assert strict(cli(f"run --variant number-bluff --games {games} --format json").stdout)["games"] == 1000


def test_many_unfinished_games_are_said_plainly(cli):
    assert "cut off unfinished" in cli(f"{SMALL} --set max_turns=60").stdout
    assert "cut off unfinished" not in cli(SMALL).stdout


@pytest.mark.parametrize("extra", ["--games 1", "--games 20 --set max_turns=1", "--games 3 --strategy random"])
@pytest.mark.parametrize("format", ["table", "json", "csv"])
def test_runs_with_next_to_nothing_to_say(cli, extra, format):
    result = cli(f"run --strategy simple {extra} --format {format} --chart chart.png")
    assert result.exit_code == 0 and "nan" not in result.stdout.lower()
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")


def test_donut_says_what_is_particular_to_it(cli):
    text = " ".join(cli("run --variant alternating+donut-round --players 3 --games 2000").stdout.split())
    for part in (
        "The deck is assumed",
        "ties each seat to one style",
        "won in a Donut Round",
        "lives lost to a wrong guess",
    ):
        assert part in text


def test_a_result_holds_its_deck(cli):
    Path("deck.csv").write_text(CARDS)
    result = cli("run --variant animal-bluff --players 3 --set deck=deck.csv --games 100 --out saved.json")
    assert "assumed" not in result.stdout
    deck = strict(Path("saved.json").read_text())["rules"]["deck"]
    assert deck[3] == {"number": 4, "animal": "owl", "clothing": "", "donut": False}
    assert "too few cards" in cli("run --variant animal-bluff --players 4 --set deck=deck.csv").stderr


def test_a_name_stays_text_everywhere(cli):
    name = r"=[bold]$\frac$ <i>|"
    Path("rules.toml").write_text(f"name = '{name}'\nbase = 'multi-card'\n")
    line = "run --variant rules.toml --strategy simple --games 100"
    assert name in cli(f"{line} --chart chart.svg").stdout
    ElementTree.parse("chart.svg")
    assert next(csv.DictReader(io.StringIO(cli(f"{line} --format csv").stdout)))["variant"] == f"'{name}"
    assert r"=\[bold\]\$\\frac\$ \<i\>\|" in cli(f"{line} --format markdown").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--variant multicrad", "'multi-card'"),
        ("--variant multi-card,passing", "'multi-card+passing'"),
        ("--variant dog-hat-donut", "number-bluff"),
        ("--variant up-down+descending", "contradict"),
        ("--variant multi-card+judge", "cannot be joined"),
        ("--variant classic:passing", "key=value"),
        ("--variant gone.toml", "does not exist"),
        ("--set pasing=true", "'passing'"),
        ("--set passing", "key=value"),
        ("--set passing=maybe", "true or false"),
        ("--set notice=1.5", "from 0 to 1"),
        ("--set notice=nan", "from 0 to 1"),
        ("--set direction=dwon", "Did you mean 'down'"),
        ("--set max_cards=0", "all, or a whole number"),
        ("--set lives=2", "a setting of Dog Hat Donut"),
        ("--variant judge --set lives=3/4", "for 2 seats"),
        ("--variant judge --set deck=gone.csv", "does not exist"),
        ("--players 11", "from 2 to 10"),
        ("--variant judge --players 7", "from 2 to 6"),
        ("--players 3 --set players=5", "twice"),
        ("--games 0", "from 1 to"),
        ("--games lots", "'lots'"),
        ("--games 1.5", "whole number"),
        ("--games 1e99", "whole number"),
        ("--seed -1", "seed"),
        ("--threads 0", "threads"),
        ("--strategy simple:dout=1", "'doubt'"),
        ("--strategy simple:doubt=nan", "from 0 to 1"),
        ("--strategy simple:doubt=7", "from 0 to 1"),
        ("--strategy simpel", "'simple'"),
        ("--strategy gone.py", "does not exist"),
        ("--strategy ~no-such-user/bot.py", "not a valid path"),
        ("--strategy truthful", "plays Dog Hat Donut"),
        ("--players 2" + " --strategy simple" * 3, "3 strategies for 2 seats"),
        ("--out nowhere/result.json", "no folder"),
        ("--out ~nobody-at-all/result.json", "not a valid path"),
        ("--out .", "a folder"),
        ("--chart nowhere/chart.png", "no folder"),
        ("--chart chart.gif", ".png or .svg"),
        ("--format yaml", "'json'"),
        ("--gmaes 5", "--games"),
    ],
)
def test_wrong_input_gets_one_line_before_any_compiling(cli, monkeypatch, arguments, said):
    monkeypatch.setattr(Match, "compile", lambda *arguments: pytest.fail("it began to compile"))
    result = cli(f"run {arguments}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr and len(result.stderr.splitlines()) == 1


def test_the_listings(cli):
    assert "max_cards=all" in cli("variants").stdout
    assert len(strict(cli("variants --format json").stdout)["variants"]) == 18
    listed = strict(cli("strategies --variant classic --format json").stdout)["strategies"]
    assert all(row["summary"] for row in listed)
    assert next(row for row in listed if row["strategy"] == "simple")["parameters"]["doubt"] == 0.1
    assert "volunteer=0.5" in cli("strategies").stdout


def test_a_long_list_of_parameters_is_shown_only_when_asked_for(cli):
    assert "lie_cost=" not in cli("strategies").stdout
    alone = cli("strategies champion").stdout
    assert "lie_cost=" in alone and "planner" not in alone


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("run --variant multi-card --variant passing --games 10", "takes one --variant"),
        ("run multi-card", "its own --variant or --strategy"),
        ("run --strategy expert,regular", "not with commas"),
        ("replay 42", "use --game"),
        ("strategies learned", "--strategy learned seats it"),
        ("strategies champ", "Did you mean 'champion'?"),
    ],
)
def test_a_likely_slip_gets_advice(cli, line, advice):
    result = cli(line)
    assert result.exit_code == 2 and advice in result.stderr


def in_a_new_process(code):
    return subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)


def test_help_imports_nothing_heavy():
    code = """if True:
        import sys
        from bluffsim.commands import COMMANDS, cli
        for words in [[], *([name] for name in COMMANDS)]:
            cli([*words, "--help"], standalone_mode=False)
        print({"numba", "numpy", "pandas", "matplotlib"} & set(sys.modules))"""
    printed = in_a_new_process(code).stdout
    assert "Examples:" in printed and printed.endswith("set()\n")


def test_a_second_run_compiles_nothing(cli):
    cli(SMALL)
    code = f"""if True:
        from numba.core import compiler
        compiler.compile_extra = None
        from bluffsim.commands import cli
        cli({SMALL.split()}, standalone_mode=False)"""
    second = in_a_new_process(code)
    assert (second.stdout, second.stderr) == (cli(SMALL).stdout, "")
