from bluffsim.analyses.balance.evidence.assertions import Assertion, TableCell


def claim(**estimates):
    rows = [dict(zip(("x", "low", "high"), each, strict=True), variant=name) for name, each in estimates.items()]
    return Assertion.of(TableCell("table", place, "x", row) for place, row in enumerate(rows))


def test_a_figure_that_just_clears_zero_is_no_finding_among_many():
    narrowly = (0.011, 0.001, 0.021)
    assert claim(narrowly=narrowly).shown_over().variants == ["narrowly"]
    many = claim(narrowly=narrowly, clearly=(0.03, 0.02, 0.04), costs=(-0.03, -0.04, -0.02))
    assert (many.shown_over().variants, many.shown_under().variants) == (["clearly"], ["costs"])


def test_intervals_that_just_miss_each_other_stand_apart_only_among_few():
    pair = {"low": (0.1, 0.09, 0.11), "high": (0.121, 0.111, 0.131)}
    assert claim(**pair).most().variants == ["high"]
    many = claim(**pair, **{f"middle {place}": (0.11, 0.1, 0.12) for place in range(8)})
    assert not many.most().stands_out


def test_what_was_not_measured_is_in_no_ranking():
    figures = claim(known=(0.1, 0.09, 0.11), unknown=(float("nan"),) * 3)
    assert (figures.least().variants, figures.unmeasured().variants) == (["known"], ["unknown"])
