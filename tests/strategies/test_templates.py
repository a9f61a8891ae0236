from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "variant",
    [
        "same-rank+jokers+discard-fours+miscount:max_turns=100",
        "alternating+judge+open-season+animal-activity+donut-round",
    ],
)
def test_the_command_that_it_suggests_works(cli, variant):
    suggested = cli(f"new 'my bot.py' --variant {variant}").stdout.splitlines()[-1]
    line = suggested.strip().removeprefix("bluffsim ").replace(".py", ".py:nerve=0.4")
    done = cli(f"{line} --games 8 --seed 1 --no-compile")
    assert done.exit_code == 0 and "my bot.py:nerve=0.4" in done.stdout


def test_it_never_overwrites(cli):
    Path("mine.py").write_text("precious")
    Path("link.py").symlink_to("nowhere.py")
    for name in ("mine.py", "link.py"):
        refused = cli(f"new {name}")
        assert refused.exit_code == 2 and "already exists" in refused.stderr
    assert Path("mine.py").read_text() == "precious" and not Path("nowhere.py").exists()


@pytest.mark.parametrize("line", ["bot", "bluffsim.py", "missing/bot.py", "bot.py --variant clasic"])
def test_wrong_input_writes_nothing(cli, line):
    assert cli(f"new {line}").exit_code == 2 and not list(Path().iterdir())
