"""Seats and games share nothing, and a seed repeats, whatever a user's plain Python keeps or draws."""

import copy
import pickle
import random
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import bluffsim
from bluffsim import InputError
from bluffsim.analyses.execution.cluster.payload import pack

CHEAT = "multi-card:max_turns=80"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(source=None, strategy="bot.py", **more):
    if source:
        Path("bot.py").write_text(f"import numpy as np; BASE = 'simple'\n{dedent(source).strip()}\n")
    usual = {"games": 6, "seed": 1, "progress": False, "rows": True, "compile": False}
    return bluffsim.run(more.pop("variant", CHEAT), strategy=strategy, **usual | more)


def calls(result):
    return result.rows.filter(regex="^calls_").to_numpy()


COUNTERS = [
    "N = 0\ndef count():\n    global N\n    N += 1\n    return N",
    "def count():\n    globals()['N'] = globals().get('N', 0) + 1\n    return N",
    "SEEN = []\ndef count():\n    SEEN.append(1)\n    return len(SEEN)",
    "SEEN = []\nsee = SEEN.append\ndef count():\n    see(1)\n    return len(SEEN)",
    "LOG = {'n': []}\nSEEN = LOG['n']\ndef count():\n    LOG['n'].append(1)\n    return len(SEEN)",
    "A = np.zeros(1, int)\ndef count():\n    A[0] += 1\n    return A[0]",
    "A = np.zeros(10**6, int)\ndef count():\n    A[7] += 1\n    return A[7]",
    "def count(seen={}):\n    seen[len(seen)] = 1\n    return len(seen)",
    "def count(*, seen=[]):\n    seen.append(1)\n    return len(seen)",
    "def count():\n    count.n += 1\n    return count.n\ncount.n = 0",
    "class C:\n    n = 0\n    def _up(self): self.n += 1; return self.n\ncount = C()._up",
    "class C:\n    __slots__ = 'n'\nc = C(); c.n = 0\ndef count(): c.n += 1; return c.n",
    "class B:\n    _n = 0\n    def __init__(self): B._n += 1\nclass C(B): ...\ndef count(): return C()._n",
    "class C: ...\ndef count():\n    C.n = getattr(C, 'n', 0) + 1\n    return C.n",
    "import threading\nclass C: ...\nc = C(); c.n, c.lock = 0, threading.Lock()\ndef count(): c.n += 1; return c.n",
    "def make(n=0):\n    def up():\n        nonlocal n; n += 1; return n\n    return up\ncount = make()",
    "import functools\n@functools.cache\ndef box(): return []\ndef count(): box().append(1); return len(box())",
    "import collections\nQ = collections.deque()\ndef count(): Q.append(1); return len(Q)",
    "import types\nS = types.SimpleNamespace(n=0)\ndef count(): S.n += 1; return S.n",
    "import pandas\nT = pandas.Series([0])\ndef count(): T.iloc[0] += 1; return T.iloc[0]",
    "NUMBERS = iter(range(1, 999))\ndef count(): return next(NUMBERS)",
    "import beside\ndef count():\n    beside.N += 1\n    return beside.N",
    "import beside\nALL = [beside]\ndef count():\n    ALL[0].N += 1\n    return ALL[0].N",
    "class C:\n    __n = []\n    def up(self): self.__n.append(1); return len(self.__n)\ndef count(): return C().up()",
    "import functools\nN = []\n@functools.singledispatch\ndef up(n): N.append(n); return len(N)\n"
    "def count(): return up(1)",
    "N = []\n@np.vectorize(otypes=[int])\ndef up(n): N.append(n); return len(N)\ndef count(): return up(1)",
]


@pytest.mark.parametrize("source", COUNTERS)
def test_each_seat_counts_from_the_start_in_each_game(source):
    Path("beside.py").write_text("N = 0")
    assert (calls(run(f"{source}\ndef doubt(view): return bool(count() == 2)")) == 1).all()


def test_a_module_that_is_imported_in_play_is_copied_too(monkeypatch):
    Path("late.py").write_text("N = []")
    monkeypatch.syspath_prepend(Path.cwd())
    assert (
        calls(run("def doubt(view):\n    import late\n    late.N.append(1)\n    return len(late.N) == 2")) == 1
    ).all()


def test_the_check_of_a_compiled_rule_adds_nothing_to_a_log():
    def doubt(view):
        log.append(view.turn)
        return False

    log = []
    Path("rule.py").write_text("def first_mover(table): return 2")
    run(variant="classic:max_turns=4+rule.py", strategy=doubt, compile=True)
    assert len(log) == 6 * 4 * 3


def test_a_cached_answer_that_is_random_is_the_same_in_a_replay():
    source = "import functools\n@functools.cache\ndef nerve(size): return np.random.rand() / 2\n"
    rows = run(f"{source}def doubt(view): return np.random.rand() < nerve(view.pile_size)").rows
    assert bluffsim.replay(variant=CHEAT, strategy="bot.py", seed=1, game=6, compile=False).turns == rows["turns"][5]


def test_a_cache_that_calls_itself_can_be_sent_to_a_worker():
    scope = {"__name__": "__main__"}
    exec("import functools\n@functools.cache\ndef ways(n): return 1 if n < 2 else ways(n - 1) + ways(n - 2)", scope)
    assert pickle.loads(pack(scope["ways"]))(60) == 2504730781961


def test_numbas_own_random_numbers_are_refused():
    with pytest.raises(InputError, match="Leave the decorator out"):
        run("import numba\n@numba.njit\ndef draw(): return np.random.random()\ndef doubt(view): return draw() < 0.2")


def test_the_same_by_default_for_what_numba_would_freeze():
    helper = "def count(seen=np.zeros(1)):\n    seen[0] += 1\n    return seen[0]"
    assert (calls(run(f"{helper}\ndef doubt(view): return count() == 2", compile=True)) == 1).all()


def test_a_class_attribute_shows_no_other_hand():
    source = """
        class Counting:
            held = {}

            def doubt(self, view):
                self.held[view.me.seat] = view.hand
                return len(self.held) > 1
    """
    assert not calls(run(source)).any()


def test_a_rule_starts_each_game_afresh():
    Path("rule.py").write_text(
        "SEEN = []\ndef after_turn(table):\n    SEEN.append(1)\n    if len(SEEN) == 3: table.end(1)"
    )
    assert (run(variant="classic+rule.py", strategy="simple").rows["turns"] == 3).all()


def test_a_notebooks_data_is_left_as_it_was_but_its_log_is_filled():
    seen, log = np.zeros(16), {}

    def doubt(view):
        seen[view.rank] += 1
        log.setdefault(view.me.seat, []).append(view.rank)
        return view.is_last_play or seen[view.rank] > 2

    assert calls(run(strategy=doubt)).any() and not seen.any() and sorted(log) == [1, 2, 3, 4]


def test_a_memo_runs_and_a_pure_cache_is_worked_out_once(capsys):
    source = """
        import functools
        MEMO = {}

        @functools.cache
        def odds(count):
            print(count)
            return [0.1 * count] if count < 2 else [odds(count - 1)[0] + 0.1]

        def doubt(view):
            if view.count not in MEMO:
                MEMO[view.count] = odds(view.count)[0]
            return view.luck < MEMO[view.count]
    """
    rows, worked_out = run(source).rows, capsys.readouterr().out.split()
    assert rows.equals(run("def doubt(view): return view.luck < 0.1 * view.count").rows)
    assert len(worked_out) == len(set(worked_out)) > 1


def test_large_constants_are_not_copied_for_each_game(capsys):
    run("WEIGHTS = np.ones(10**6)\ndef doubt(view):\n    print(WEIGHTS.ctypes.data)\n    return view.is_last_play")
    assert len(set(capsys.readouterr().out.split())) == 1


def test_what_cannot_be_copied_is_refused():
    with pytest.raises(InputError, match="cannot be copied for each seat and game"):
        run("NUMBERS = (n for n in range(999))\ndef doubt(view): return next(NUMBERS) % 2 == 0")


def test_replays_decisions_and_a_resumed_run_are_of_the_same_games():
    source = "SEEN = []\ndef doubt(view):\n    SEEN.append(np.random.rand())\n    return sum(SEEN) % 1 < 0.2"
    whole = run(source, decisions=6)
    assert whole.decisions.groupby("deal")["turn"].max().tolist() == whole.rows["turns"].tolist()
    run(games=3, out="r.json", rows=False)
    assert run(out="r.json", resume=True, rows=False).seats.equals(whole.seats)
    assert bluffsim.replay("r.json", strategy="bot.py", game=5).turns == whole.rows["turns"][4]


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_an_environment_has_its_bots_state(twin_of):
    from bluffsim import rl

    def play(env, steps):
        seen = []
        while len(seen) < steps and not any((last := env.last())[2:4]):
            seen.append(last[0]["observation"].tolist())
            env.step(int(np.flatnonzero(last[0]["action_mask"])[0]))
        return seen

    run(f"{COUNTERS[2]}\ndef doubt(view): return count() % 5 == 0 or np.random.rand() < 0.1", games=1)
    (env := rl.env(CHEAT, strategy=[None, "bot.py"], compile=False)).reset(seed=1)
    play(env, 7)
    assert play(twin_of(env), 30) == play(env, 30)


def test_a_vector_environment_keeps_each_games_python_state_apart():
    """The class plays as Python, and the function that keeps the same count in its memory is compiled."""
    from bluffsim import rl

    def seen(source, rule):
        Path("bot.py").write_text(f"BASE = 'simple'\n{source}")
        Path("rule.py").write_text(rule)
        envs, steps = rl.vector_env("classic+rule.py", num_envs=6, against="bot.py"), []
        _, info = envs.reset(seed=1)
        for _ in range(60):
            observations, rewards, *_, info = envs.step(info["action_mask"].argmax(axis=1))
            steps += [observations.tolist(), rewards.tolist()]
        return steps

    counting = "view.memory[0] += 1; return (view.memory[0] + {} + len(view.history)) % 5 == 0"
    plain = f"class Bot:\n    n = []\n    def doubt(self, view): self.n.append(1); {counting.format('len(self.n)')}"
    in_python = seen(plain, "N = []\ndef after_turn(table):\n    N.append(1)\n    if len(N) == 9: table.end(1)")
    compiled = f"def doubt(view): {counting.format('view.memory[0]')}"
    assert in_python == seen(compiled, "def after_turn(table):\n    if table.turn == 9: table.end(1)")


@pytest.mark.parametrize(
    "source",
    [
        "W = np.random.rand(15)\ndef doubt(view): return W[view.rank] < 0.3",
        "W = np.random.default_rng().random(15)\ndef doubt(view): return W[view.rank] < 0.3",
        "import random\nW = random.Random().sample(range(15), 5)\ndef doubt(view): return view.rank in W",
        "def doubt(view): return np.random.rand() < 0.2",
        "def doubt(view): return np.random.default_rng().random() < 0.2",
        "from random import random as draw\ndef doubt(view): return draw() < 0.2",
        "def doubt(view):\n    import random\n    return random.random() < 0.2",
        "G = {'dice': np.random.default_rng(1)}\ndef doubt(view): return G['dice'].random() < 0.2",
        "import scipy.stats\ndef doubt(view): return view.turn < 9 and scipy.stats.uniform.rvs() < 0.2",
        "import random\nclass Bot:\n    def __init__(self): self.dice = random.Random()\n"
        "    def doubt(self, view): return self.dice.random() < 0.2",
    ],
)
def test_a_seed_repeats_and_the_callers_generators_are_left_alone(source):
    random.seed(1), np.random.seed(1)
    first = run(source)
    after = random.random(), np.random.rand()
    assert first.to_dict() == run().to_dict() and calls(first).any()
    random.seed(1), np.random.seed(1)
    assert after == (random.random(), np.random.rand())


@pytest.mark.parametrize("draw", ["np.random.rand()", "DICE.random()", "EVEN.rvs()", "random.random()"])
def test_seats_games_and_seeds_draw_different_numbers(draw, capsys):
    source = "import random, scipy.stats\nDICE, EVEN = np.random.default_rng(1), scipy.stats.uniform()\n"
    source += f"def doubt(view):\n    print({draw})\n    return False"
    run(source, variant="classic:max_turns=4"), run(variant="classic:max_turns=4", seed=2)
    drawn = capsys.readouterr().out.split()
    assert len(set(drawn)) == len(drawn) == 2 * 6 * 4 * 3


def test_a_files_own_seed_gives_the_usual_numbers(capsys):
    run("np.random.seed(7); print(np.random.rand())\ndef doubt(view): return False", games=1)
    assert float(capsys.readouterr().out) == np.random.RandomState(7).rand()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import time\ndef doubt(view): return time.time() % 1 < 0.2", r"time.time\(\) \(bot.py, line 3\)"),
        ("from time import time\nnow = time()\nW = int(now)\ndef doubt(view): return W % 2 == 0", "line 3"),
        ("import beside\ndef doubt(view, nerve=beside.NERVE): return view.luck < nerve", r"os.getpid\(\) \(beside"),
        (
            "import time\nnp.random.seed(int(time.time()))\nW = np.random.rand()\ndef doubt(view): return W < 1",
            "line 3",
        ),
        ("import secrets\nclass Bot:\n    def doubt(self, view): return secrets.randbelow(2) == 0", "secrets"),
        (
            "import time\ndef doubt(view):\n    end, n = time.monotonic() + 0.01, 0\n"
            "    while time.monotonic() < end: n += 1\n    return n % 2 == 0",
            "count of steps",
        ),
    ],
)
def test_what_no_seed_could_repeat_is_refused(source, cause):
    Path("beside.py").write_text("import os\nNERVE = 1 / os.getpid()")
    with pytest.raises(InputError, match=cause):
        run(source)


def test_the_clock_may_be_read_for_a_log():
    source = """
        import logging, time
        started, TIMES = time.time(), []

        def doubt(view):
            t = time.perf_counter()
            answer = np.any(view.is_last_play)
            TIMES.append(time.perf_counter() - t)
            logging.getLogger("bot").debug(time.time() - started)
            return answer

        if __name__ == "__main__":
            np.save(f"times-{time.time()}.npy", np.ones(3))
    """
    assert run(source).games == 6


@pytest.mark.parametrize(
    ("source", "is_exact"),
    [
        ("ANSWERS = [1, 3]\ndef guess(view): return ANSWERS[view.claim.number > 6]", True),
        ("SEEN = []\ndef guess(view):\n    SEEN.append(1)\n    return 3 if len(SEEN) % 2 else 1", False),
        ("def guess(view): return 3 if np.random.rand() < 0.5 else 1", False),
    ],
)
def test_an_exact_best_response_needs_a_strategy_that_goes_by_its_view_alone(source, is_exact):
    Path("bot.py").write_text(f"import numpy as np; BASE = 'simple'\n{source}")
    given = {"variant": "number-bluff:players=2,lives=1", "games": 100, "seed": 1, "compile": False, "progress": False}
    assert bluffsim.exploit("bot.py", **given).exact == is_exact
