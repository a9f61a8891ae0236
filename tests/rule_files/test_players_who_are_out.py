"""Under a rule file that plays on, a player of Cheat who is out is not at the table."""

import pytest

import bluffsim

# Seat 2 goes out at the end of a given turn.
PLAY_ON = """
    def after_turn(table, leaves: int = 1):
        if table.turn == leaves:
            table.move(table.hand(2), 2, OUT)

    def winner(table):
        return DRAW if table.turn == 12 else NOBODY
"""
PASSER = """
    def play(view):
        return PASS if view.may_pass else lay(view.hand.of(view.hand.ranks.lowest, 1), view.allowed.lowest)

    def doubt(view):
        return False
"""


def decisions(write, settings, strategy="passer.py", rule=PLAY_ON, games=1):
    write(PASSER, name="passer.py")
    given = {"settings": settings, "strategy": strategy, "games": games, "decisions": games}
    return bluffsim.run(write(rule), **given, seed=1, compile=False).decisions


@pytest.mark.parametrize(
    ("leaves", "movers", "leads"),
    [
        (1, [1, 3, 4, 1, 3, 4, 1, 3, 4, 1, 3, 4], [1, 5, 9]),
        (2, [1, 2, 3, 4, 1, 3, 4, 1, 3, 4, 1, 3], [1, 6, 10]),  # its own pass brings the lead no nearer
    ],
)
@pytest.mark.parametrize("all_pass", ["keep", "clear"])
def test_it_does_not_move_or_count_among_those_who_must_pass(write, leaves, movers, leads, all_pass):
    plays = decisions(write, {"passing": True, "leaves": leaves, "all_pass": all_pass}).query("decision == 'play'")
    assert plays["seat"].tolist() == movers
    assert plays.query("is_lead")["turn"].tolist() == leads
    assert plays.query("is_lead")["pile_size"].tolist() == ([0, 1, 2] if all_pass == "keep" else [0, 0, 0])


def test_the_next_caller_is_the_next_who_is_in(write):
    asked = decisions(write, {"callers": "next"}).query("decision == 'doubt'")
    assert asked["seat"].tolist() == [2, 4, 1, 3, 4, 1, 3, 4, 1, 3, 4, 1]


@pytest.mark.parametrize(
    "settings",
    [{"after_call": "winner-leads", "miscount": 1}, {"discard_fours": True, "deal": 6, "lowest_rank": 9}],
    ids=["a lead that would be its own", "out by discarding"],
)
def test_nobody_without_cards_is_asked_anything(write, settings):
    last_left = """
        def winner(table):
            left = [seat for seat in table.seats if table.hand(seat)]
            return NOBODY if len(left) > 1 else left[0] if left else DRAW
    """
    write("""
        def doubt(view):
            assert view.hand
            return view.luck < 0.4
    """, name="caller.py")  # fmt: skip
    given = {"settings": settings | {"max_turns": 150}, "strategy": "caller.py", "games": 60, "rows": True}
    rows = bluffsim.run(write(last_left), **given, seed=1, compile=False).rows
    assert rows["winner"].notna().sum() > 10
