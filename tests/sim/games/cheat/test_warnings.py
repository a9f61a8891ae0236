"""Settings that can be played, but not as whoever chose them expects."""

import pytest

from bluffsim.sim.variant_loader import ruleset


def test_run_explains_why_a_short_pack_stalls(cli):
    done = cli("run --variant multi-card:lowest_rank=7 --strategy simple --games 100 --seed 1")
    assert "With 8 ranks and 4 players, each seat meets only 2 ranks" in " ".join(done.output.split())


@pytest.mark.parametrize(
    ("variant", "warning"),
    [
        ("descending:lowest_rank=6,players=3", "meets only 3 ranks"),
        ("classic:lowest_rank=7,players=6", "meets only 4 ranks"),
        ("classic:deal=7,leftover=stock", "changes nothing without passing"),
        ("classic:leftover=pile", "every card is dealt"),
        ("classic:all_pass=clear", "changes nothing without passing"),
    ],
)
def test_a_warning_names_the_cause(variant, warning):
    (said,) = ruleset(variant).rules.warnings()
    assert warning in said


@pytest.mark.parametrize(
    "variant", ["classic", "classic:lowest_rank=7,players=5", "passing:lowest_rank=7", "up-down:lowest_rank=7"]
)
def test_there_is_none_where_every_seat_can_meet_every_rank(variant):
    assert ruleset(variant).rules.warnings() == []
