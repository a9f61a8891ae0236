"""A mistake in a strategy gets a short message that says where it is."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bluffsim import InputError, StrategyError

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return view.pilesize > 1", "the view has no 'pilesize'. Did you mean 'pile_size'?"),
        ("return view.hand.cuont(3) > 1", "Cards has no 'cuont'. Did you mean 'count'?"),
        ("return view.luck < nerve", "name 'nerve' is not defined"),
        ("return view.hand.lowest == 2", "cannot do Cards == int"),
        ("return view.hand[0] == 2", "Cards cannot be indexed by int"),
        ("return view.pile_size() > 2", "leave out the brackets"),
        ("return view.hand.count() > 2", "missing a required argument: 'rank'."),
        ("return len(list(zip((r for r in view.hand), view.hand))) > 2", "square brackets"),
        ("return max(view.opponents, key=lambda p: p.cals).seat == 2", "Did you mean 'calls'?"),
        ("return sorted(view.opponents)[0].seat == 2", "cannot do Player < Player"),
        ("ODDS[view.count] = 0.1", "view.memory"),
        ("return math.ulp(view.luck) > 2", "cannot use math.ulp"),
        ("return np.random.random() < 0.5", "use view.luck or view.dice"),
        ("SEEN.append(view.rank)", "view.memory"),
        ("global LAST; LAST = view.rank", "view.memory"),
        ("view.count = 3", "view.memory"),
        ("import os", "top of the file"),
        ("print(view.hand)", "need plain Python"),
    ],
)
def test_what_cannot_be_compiled(rows_of, line, cause):
    source = f"ODDS, SEEN = {{1: 0.5}}, []\ndef helper(view):\n    turn = view.turn\n    {line}\n    return turn > 1\n"
    with pytest.raises(InputError) as refused:
        rows_of(f"{source}def doubt(view): return helper(view)")
    what, where, quote = str(refused.value).splitlines()
    assert cause.lower() in what.lower() and where.endswith("bot.py, line 5:") and quote.strip() == line


def test_a_mistake_in_a_neighbour_is_placed_there(rows_of):
    # The last line branches too, or Python 3.12 would copy it into both sides of the first.
    source = "def chance(view):\n    x = 'a' if view.count else 1\n    return x if view.turn else x\n"
    Path("odds.py").write_text(source)
    with pytest.raises(InputError, match=r"one type.*\n.*odds.py, line 2"):
        rows_of("import odds\ndef doubt(view): return odds.chance(view) == 1")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def play(view): return lay(view.hand.lowest, 5)", "that rank may not be claimed now"),
        ("def play(view):\n    if view.turn < 2: return lay(view.hand.lowest, 5)\n    return False", "returned False"),
        ("def doubt(view): return view.count > 1 and view.luck", "must return True or False"),
        ("def doubt(view):\n    if view.turn < 9: return False", "returned None"),
        ("def doubt(view): return np.ones(9)[view.turn] > 2", "IndexError"),
        ("def doubt(view): return 1 // (view.turn - 4) > 2", "ZeroDivisionError"),
        ("def doubt(view):\n    if view.turn > 5: raise ValueError('mine')\n    return False", "ValueError: mine"),
    ],
)
def test_a_failure_says_where_and_what_was_seen(rows_of, source, cause):
    messages = set()
    for compile in (True, False):
        with pytest.raises(StrategyError, match=r"It was seed 5, game \d, seat \d. It saw: hand=Cards") as failed:
            rows_of(source, compile, falls_back=True)
        assert "'bot.py'" in str(failed.value) and cause in str(failed.value)
        messages.add(str(failed.value))
    assert len(messages) == 1


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_division_by_an_empty_memory_gives_numpys_answer(rows_of):
    source = "def doubt(view): return view.is_last_play or view.memory[0] / view.memory[1] > 0.5"
    assert rows_of(source, falls_back=True).equals(rows_of("def doubt(view): return view.is_last_play"))


def test_a_wrong_type_on_a_path_that_is_seldom_taken(rows_of):
    with pytest.raises(InputError, match=r"can return bool.\n.*bot.py, line 3"):
        rows_of("def guess(view):\n    if view.luck == 0: return True\n    return LOWER", game="donut")


def test_a_strategy_cannot_end_the_run_quietly(rows_of):
    with pytest.raises(StrategyError, match="SystemExit"):
        rows_of("def doubt(view): raise SystemExit", compile=False)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def dout(view): return True", "Did you mean 'doubt'"),
        ("def doubt(view) return True", "not valid Python.*line 2"),
        ("def doubt(view, nerve): return True", "default of 'nerve'"),
        ("def guess(view): return 1", "Dog Hat Donut"),
        ("WEIGHTS = np.load('missing.npy')", "line 2: FileNotFoundError"),
    ],
)
def test_what_loading_refuses(rows_of, source, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(source)


def test_only_a_parameters_annotation_must_exist(rows_of):
    """Python 3.14 leaves annotations unread until they are asked for, as quotes do in earlier ones."""
    unknown = "Unknown" if sys.version_info >= (3, 14) else "'Unknown'"
    assert len(rows_of(f"def doubt(view: {unknown}, nerve: Chance = 0.1) -> {unknown}: return view.luck < nerve"))
    with pytest.raises(InputError, match="the annotation 'Unknown' fails"):
        rows_of(f"def doubt(view, nerve: {unknown} = 0.1): return view.luck < nerve")


def test_the_run_names_the_decisions_of_the_base(cli):
    Path("bot.py").write_text("BASE = 'simple'\ndef doubt(view):\n    print('hm')\n    return False\n")
    done = cli("run --variant classic:max_turns=2 --strategy bot.py --no-compile --games 1")
    assert done.stdout.count("hm\n") == 6 and "bot.py takes play from simple." in done.stdout


def start(tmp_path, source, options):
    (tmp_path / "bot.py").write_text(f"BASE = 'simple'\n{source}")
    line = [sys.executable, "-m", "bluffsim", "run", "--strategy", tmp_path / "bot.py", "--seed", "1", *options]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(line, cwd=ROOT, text=True, **pipes)


def test_a_breakpoint_stops_in_the_strategy(tmp_path):
    with start(tmp_path, "def doubt(view):\n    breakpoint()\n    return False\n", ["--no-compile"]) as process:
        out, errors = process.communicate("p view.turn + 41\nq\n", timeout=200)
    assert "bot.py(4)doubt()" in out.replace("(3)", "(4)") and "42" in out
    assert process.returncode == 130 and "Traceback" not in errors


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize("options", [[], ["--no-compile"]])
def test_ctrl_c_leaves_an_endless_loop(tmp_path, options):
    # A thread says when a game has reached the strategy and is stuck there.
    source = """
import sys, threading, time

def watch():
    seen = 0
    while seen < 20:
        time.sleep(0.02)
        stuck = [frame for frame in sys._current_frames().values() if frame.f_code.co_name in ("steps", "doubt")]
        seen = seen + 1 if stuck else 0
    print("stuck", file=sys.stderr, flush=True)

threading.Thread(target=watch, daemon=True).start()

def doubt(view):
    while view.turn:
        pass
    return False
"""
    with start(tmp_path, source, options) as process:
        try:
            assert "stuck\n" in iter(process.stderr.readline, "")
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
            assert not process.stdout.read() and "Traceback" not in process.stderr.read()
        finally:
            process.kill()
