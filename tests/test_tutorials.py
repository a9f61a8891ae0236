"""The tutorials' code and the examples run as they are written."""

import re
import runpy
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest

from bluffsim import cheat, donut, rl
from bluffsim.sim.games.cheat import GAME as CHEAT
from bluffsim.strategies.loading.reading import roster
from tests.reference import wild_cheat

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "name",
    [
        "tutorials/first-run.md",
        "tutorials/strategy.md",
        "reference/strategy-files.md",
        "how-to/replay.md",
        "tutorials/reinforcement-learning.md",
        "tutorials/house-rule.md",
        "tutorials/own-game.md",
        "reference/rule-files.md",
        "reference/game-files.md",
    ],
)
def test_every_block_of_a_page_runs(cli, monkeypatch, own_model_store, name):
    """A block that starts with a file's name is that file, and the tests in it are run. Long runs are cut short."""
    monkeypatch.syspath_prepend(Path.cwd())
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)
    assert len(blocks) == page(name).count("```") / 2 > 0
    for language, code in blocks:
        if language == "sh":
            for line in code.splitlines():
                command = re.sub(r"^learn ", "learn --games 1 ", line.removeprefix("bluffsim "))
                done = cli(re.sub(r"--games \d+[kM]", "--games 1000", command))
                assert done.exit_code == 0, f"{line}\n{done.stderr}"
        else:
            file = Path(named[1] if (named := re.match(r"# (\w+\.\w+)\n", code)) else "cell.py")
            file.write_text(code, encoding="utf-8")
            for key, thing in runpy.run_path(str(file), run_name="__main__").items() if language == "python" else ():
                if key.startswith("test_"):
                    thing()
    for file in Path().glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.mark.parametrize(("module", "title"), [(cheat, "Cheat"), (donut, "Dog Hat Donut")])
def test_the_reference_lists_exactly_what_a_view_has(module, title):
    sections = {part.partition("\n")[0]: part for part in page("reference/views.md").split("\n## ")}
    steps = {part.partition("\n")[0]: part for part in page("reference/rule-files.md").split("\n## ")}
    text, listed = "".join(each["In both games"] + each[title] for each in (sections, steps)), {}
    for kind, rows in re.findall(r"^\| `(\w+)` \| meaning \|.*\n((?:\|.*\n)+)", text, re.MULTILINE):
        names = (name for row in rows.splitlines() for name in re.findall(r"`(\w+)", row.split("|")[1]))
        listed.setdefault(kind, set()).update(names)
    for name in module.__all__:
        assert re.search(rf"`{name}\b", text + sections["Views by hand"])
        if isinstance(kind := getattr(module, name), type) and is_dataclass(kind) and name != "Between":
            public = {key for key in (*dir(kind), *(field.name for field in fields(kind))) if key[0] != "_"}
            workings = {"bits", "by_seat", "key", "position", "rule_files", *["deck"] * (name != "View")}
            assert listed.get(name, set()) == public - workings


@pytest.mark.parametrize("variant", ["classic", "number-bluff", ["classic", wild_cheat]])
def test_every_part_of_an_observation_is_described(variant):
    assert [
        name
        for name in rl.env(variant).fields
        if f"`{re.sub('^record_.*', 'record_…', name)}`" not in page("reference/environments.md")
    ] == []


def test_the_policy_example(capsys):
    example = runpy.run_path(str(ROOT / "examples" / "rl_policy.py"))
    assert sorted(example["ROSTER"]) == sorted(roster(CHEAT))
    example["main"](12, ["random", "regular"])
    rates = dict(re.findall(r"(\w+): wins +(\d+)%", capsys.readouterr().out))
    assert int(rates["random"]) > 50 > int(rates["regular"])


def test_the_house_rule_example(tmp_path, capsys):
    runpy.run_path(str(ROOT / "examples" / "house_rule.py"))["main"](str(tmp_path / "report"), "2000")
    verdicts = re.findall(r"^(.+): (?:fair|unfair|undecided) with regular", capsys.readouterr().out, re.MULTILINE)
    assert verdicts == ["number-bluff", "leader speaks"]
    assert "leader speaks" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
