from bluffsim.reports.render.page import Grid, as_text


def test_a_wide_grid_wraps_between_words_and_keeps_a_name_whole():
    name = "multi-card+passing+up-down"
    lines = as_text([Grid(["variant", *["plays that are lies"] * 8], [[name, *["53.3% ± 0.5"] * 8]])]).splitlines()
    assert max(map(len, lines)) <= 100
    assert name in " ".join(lines) and " ".join(lines).count("53.3%") == 8


def test_a_grid_that_is_too_wide_has_every_interval_under_its_figure():
    row = ["mine (varied)", "4.2% (4.0–4.4%)", *["−3.9 (−6.3 to −1.5)"] * 4]
    _, figures, intervals = as_text([Grid(list("abcdef"), [row])]).splitlines()
    assert figures.split() == ["mine", "(varied)", "4.2%", *["−3.9"] * 4]
    assert intervals.count("(−6.3 to −1.5)") == 4 and "(4.0–4.4%)" in intervals
