import pytest

from bluffsim.sim.util.branches import NotEnumerable, chances_of


def thirds(dice):
    mark = 6 * dice.random() - 1
    return "low" if mark < 0 else "high" if 1 - mark <= -1 else "middle"


@pytest.mark.parametrize(
    ("decide", "chances"),
    [
        (lambda dice: 7, {7: 1}),
        (lambda dice: dice.chance(0.3) and dice.below(2) + 1, {False: 0.7, 1: 0.15, 2: 0.15}),
        (thirds, {"low": 1 / 6, "middle": 2 / 6, "high": 3 / 6}),
        (lambda dice: int(dice.random() * 4 - 1.5), {-1: 0.125, 0: 0.5, 1: 0.25, 2: 0.125}),
        (lambda dice: dice.random() * 0 < 0, {False: 1}),
    ],
)
def test_chances_are_exact(decide, chances):
    assert chances_of(decide) == pytest.approx(chances)


def until_lucky(dice):
    while dice.chance(0.5):
        pass


@pytest.mark.parametrize(
    "decide", [lambda dice: dice.random() < dice.random(), lambda dice: float(dice.random()), until_lucky]
)
def test_what_cannot_be_followed_is_refused(decide):
    with pytest.raises(NotEnumerable):
        chances_of(decide)
