"""Games in ordinary Python compile and agree with plain Python. For the rest, the message says what to write."""

import ctypes
import gc
import platform
from pathlib import Path

import numba
import pytest

from bluffsim.sim.compiler.diagnostics import CompileError
from tests.game_files.test_engine import as_lists, rows_of

HERE = Path(__file__).parent
GAMES = [HERE.parent / "reference" / "games" / "liars_dice.py", *sorted((HERE / "games").glob("*.py"))]


@pytest.mark.parametrize("path", GAMES, ids=lambda path: path.stem)
def test_it_compiles_and_agrees_with_python(path):
    compiled, plain = (rows_of(str(path), compile=compile, games=30) for compile in (True, False))
    assert as_lists(compiled) == as_lists(plain)
    assert len(set(compiled.winner)) > 1


def test_a_key_that_say_adds_to_a_defaultdict_is_added_when_compiled(write):
    name = write("""
        from collections import defaultdict

        def game(table):
            coins = defaultdict(int)
            table.say(f"Seat 3 has {coins[3]}.")
            return 1 + len(coins)
    """)
    assert rows_of(name, games=1).winner.tolist() == [1]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("for seat in set(table.seats) - {1}: pass", "sorted(...)"),
        ("player = Player(2); player.coins += 1", "keep that value in a list or dict"),
        ("log = []; note(log, 0.5)", "[0.0][:0]"),
        ("log = []; note(log, (1, 2))", "[0.0][:0]"),
        ("state = {'coins': 2, 'cards': [1]}; state['coins'] = 3", "give each dict one type"),
        ("roles = ROLES[table.players] * 2", "write list(...) round it"),
        ("text = f'{table.players / 3:.1f}'", "inside a call of table.say"),
        ("table.ask(1, 'bid', [1, 2], last=(True, 3))", "mixed types as a list"),
        ("table.ask(1, 'bid', [1, 2], **{'last': 3})", "with no * or **"),
        ("table.say(str([table.players][:1].pop()))", "on a line of its own"),
    ],
)
def test_what_does_not_compile_says_what_to_write(write, line, advice):
    name = write(f"""
        from dataclasses import dataclass

        @dataclass
        class Player:
            coins: int

        ROLES = {{3: [1, 2], 4: [1, 2, 2]}}

        def note(log, item):
            log.append(item)

        def game(table):
            {line}
            return 1
    """)
    with pytest.raises(CompileError) as raised:
        rows_of(name, games=1)
    assert advice in raised.value.in_one_line()


def test_a_game_plays_after_other_numba_code_has_made_the_same_lists(write):
    assert numba.njit(lambda count: len([[(n, 0.5)] for n in range(count)]))(3) == 3
    name = write("def game(table): return len([[(seat, 0.5)] for seat in table.seats])")
    assert rows_of(name, games=2).winner.tolist() == [3, 3]


class MallocInfo(ctypes.Structure):
    _fields_ = (("before", ctypes.c_size_t * 7), ("in_use", ctypes.c_size_t), ("after", ctypes.c_size_t * 2))


def bytes_in_use():
    gc.collect()
    info = ctypes.CDLL(None).mallinfo2
    info.restype = MallocInfo
    return info().in_use


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It reads glibc's count of the bytes in use.")
def test_a_game_that_is_cut_off_leaks_nothing(write):
    name = write("""
        def game(table):
            piles = {seat: [0] * 50 for seat in table.seats}
            while piles[1]:
                piles[1].append(table.ask(1, "add", [1, 2], pile=piles[2]))
            return 1
    """)
    rows_of(name, games=10, max_turns=10)
    before = bytes_in_use()
    assert not rows_of(name, games=20_000, max_turns=10).places.any()
    assert bytes_in_use() - before < 5_000_000  # the lists of these games take over 40 MB
