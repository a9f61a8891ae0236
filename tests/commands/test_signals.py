"""A real kill, and a real Ctrl-C."""

import json
import signal
import sys

import pytest

import bluffsim
from tests.processes import PATIENCE, python, wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

ENDLESS = "run --variant multi-card --games 1T --seed 2 --threads 1"
# Says when the games are under way. A shell's background job ignores SIGINT, and its children would too.
ANNOUNCING = """
import signal
from pathlib import Path
from bluffsim.commands import main
from bluffsim.sim.engine.jobs import runner

def timed(job, units, timed=runner.timed):
    if units.start > 20_000:
        Path("under way").touch()
    return timed(job, units)

signal.signal(signal.SIGINT, signal.default_int_handler)
runner.timed = timed
main()
"""


def interrupted(folder, line):
    with python("-c", ANNOUNCING, *line.split(), cwd=folder) as process:
        wait_for((folder / "under way").exists, process)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    assert "Traceback" not in process.said()[1]
    return process.said()


def test_a_killed_run_resumes_to_the_unbroken_result_and_rows(tmp_path):
    out, rows = tmp_path / "r.json", tmp_path / "rows.csv"
    with python("-m", "bluffsim", *ENDLESS.split(), "--out", out, "--rows", rows, cwd=tmp_path) as process:
        wait_for(out.exists, process)
        size = rows.stat().st_size
        wait_for(lambda: rows.stat().st_size > size, process)  # so that the rows are ahead of the checkpoint
    saved = bluffsim.load(out)
    assert saved.partial
    games = saved.games + 1234
    bluffsim.run("multi-card", games=games, out=out, rows=rows, resume=True)
    assert out.read_text() == bluffsim.run("multi-card", games=games, seed=2, rows=tmp_path / "whole.csv").to_json()
    assert rows.read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_ctrl_c_prints_the_result_so_far(tmp_path):
    printed = json.loads(interrupted(tmp_path, f"{ENDLESS} --format json")[0])
    assert printed["partial"] and printed["games_planned"] == 10**12
    assert printed["seats"] == bluffsim.run("multi-card", games=printed["games"], seed=2).to_dict()["seats"]


def test_ctrl_c_saves_what_it_prints(tmp_path):
    printed, said = interrupted(tmp_path, f"{ENDLESS} --out r.json")
    assert "partial" in printed and "--resume" in said
    assert printed.rstrip() == repr(bluffsim.load(tmp_path / "r.json"))
