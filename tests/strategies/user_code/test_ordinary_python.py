"""Python as people write it compiles, and means what it does uncompiled."""

import linecache
import re
from pathlib import Path

import pytest
from numba import njit, types

import bluffsim
from bluffsim import InputError, cheat, donut
from bluffsim.sim.compiler import calls
from bluffsim.sim.compiler.checks import allowlist
from bluffsim.sim.compiler.desugar.source import definition
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.user_code.importing import run_file

FILES = Path(__file__).with_name("ordinary_python")
SNIPPETS = {name: thing for name, thing in vars(run_file(str(FILES / "snippets.py"))).items() if name[:4] == "same"}


def outcome(function, n):
    try:
        return function(n)
    except (ArithmeticError, AssertionError, LookupError, TypeError, ValueError):
        return "raised"


@pytest.mark.parametrize("name", SNIPPETS)
def test_it_agrees_with_python(name):
    plain, unrolls = SNIPPETS[name], name.endswith("unrolled")
    with allowlist.recording_unknown() as notes:
        calls.compiled_for(inner := Program(plain).clones(name, unrolls).of(plain), (types.int64,))
    fast, expected = njit(lambda n: inner(n)), [outcome(plain, n) for n in range(12)]
    assert [outcome(fast, n) for n in range(12)] == expected
    assert expected.count("raised") <= 3 and not notes


@pytest.mark.parametrize(
    ("variant", "strategy"),
    [
        ("multi-card:max_turns=60", FILES / "cheat_bot.py"),
        ("number-bluff", FILES / "donut_bot.py"),
        (f"multi-card+{FILES / 'rule.py'}:max_turns=60", "simple"),
    ],
)
def test_the_same_games_either_way(variant, strategy, capsys):
    given = {"strategy": [str(strategy), "simple"], "games": 6, "seed": 5, "rows": True, "progress": False}
    compiled, plain = (bluffsim.run(variant, compile=compile, **given) for compile in (True, False))
    assert compiled.rows.equals(plain.rows)
    assert "plain Python" not in capsys.readouterr().err


def test_a_tuple_is_unrolled_once_it_proves_to_mix_types():
    def doubt(view):
        return sum(len(each) for each in (view.hand, view.allowed)) % 5 == 0

    given = {"strategy": bluffsim.Strategy(doubt, base="simple"), "games": 4, "seed": 5, "rows": True}
    compiled, plain = (bluffsim.run("multi-card", compile=compile, **given) for compile in (True, False))
    assert compiled.rows.equals(plain.rows)


def test_all_that_cannot_compile_is_listed_at_once(rows_of):
    source = """
        SEEN = {}
        def odds(view):
            return view.mover.cuaght / 9
        def play(view):
            print(view.hand)
            SEEN[view.turn] = 1
            return lay(view.hand[0], view.allowed.lowest)
        def doubt(view):
            sizes = (other.hand_size for other in view.opponents)
            nerve = odds(view) + max(
                view.pilesize * rank
                for rank in view.hand
            )
            return min(sizes) < nerve < max(sizes)
    """
    with pytest.raises(InputError) as refused:
        rows_of(source)
    first, *rest = str(refused.value).splitlines()
    found = {int(where[:-1].split()[-1]): what for what, where in zip(rest[::3], rest[1::3], strict=True)}
    remedies = {4: "'caught'?", 6: "DEBUG", 7: "view.memory", 8: "a list", 10: "square brackets", 12: "'pile_size'?"}
    assert "6 reasons" in first
    assert list(found) == list(remedies) and all(remedies[line] in found[line] for line in found)


@pytest.mark.parametrize(
    "source",
    [
        "class C:\n    def _f(self): return 7\nK = C()",
        "class B:\n    def f(self): return 7\nclass C(B): ...\nK = C()",
        "class K:\n    @classmethod\n    def f(cls): return 7",
        "class C:\n    def __len__(self): return 7\nK = C()",
        "@dataclasses.dataclass(slots=True)\nclass C: a: int\nK = C(7)",
        "@dataclasses.dataclass(slots=True)\nclass K: a: int = 7",
        "@dataclasses.dataclass(order=7 % 2 == 1)\nclass K: a: int",
        "class C(typing.NamedTuple):\n    a: int\n    def f(self): return 7\nK = C(1)",
        "class C(enum.Enum):\n    A = 1\n    B = 7\nK = C.A",
        "K = types.MappingProxyType({'w': np.where(np.arange(2000) == 1000, 7, 0)})",
        "np.savez('w.npz', w=[7]); K = np.load('w.npz')",
    ],
)
def test_an_edit_to_what_is_built_in_is_compiled_again(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def key(text):
        cells = {"__name__": "__main__"}
        text = f"import dataclasses, enum, types, typing, numpy as np\n{text}\ndef doubt(view): return K"
        exec(compile(text, "<cell>", "exec"), cells)
        return Program(cells["doubt"]).key

    assert key(source) == key(source) != key(source.replace("7", "8"))


def test_only_the_source_that_runs_is_rewritten(monkeypatch):
    text, cells = "first, second = (lambda n: n + 1), (lambda n: (lambda: n + 2))\n", {}
    exec(compile(text, "<cell>", "exec"), cells)
    monkeypatch.setitem(linecache.cache, "<cell>", (len(text), None, [text], "<cell>"))
    bodies = [definition(each.__code__).body[0].value for each in (cells["first"], cells["second"](0))]
    assert [body.right.value for body in bodies] == [1, 2]
    monkeypatch.setitem(linecache.cache, "<cell>", (len(text), None, [text.replace("1", "3")], "<cell>"))
    assert definition(cells["first"].__code__) is None


def test_a_function_with_no_source_is_told_so(capsys):
    exec("def doubt(view): return any(p.calls for p in view.opponents)", cells := {"__name__": "__main__"})
    bluffsim.run("multi-card", strategy=bluffsim.Strategy(cells["doubt"], base="simple"), games=1, progress=False)
    assert re.search(r"plain Python.*square brackets.*source cannot be found", capsys.readouterr().err)


def test_counts():
    assert cheat.make_cards("2 2 K joker").counts.tolist() == [0, 0, 2, *[0] * 10, 1, 0, 1]
    view = donut.make_view("claim", card=7, discards="1 2")
    assert view.discards.counts.tolist() == [card.number in (1, 2) for card in view.deck]
