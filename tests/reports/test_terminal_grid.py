from bluffsim.reports.render.page import Grid, as_text


def test_a_wide_grid_wraps_between_words_and_keeps_a_name_whole():
    name = "multi-card+passing+up-down"
    lines = as_text([Grid(["variant", *["plays that are lies"] * 8], [[name, *["53.3% ± 0.5"] * 8]])]).splitlines()
    assert max(map(len, lines)) <= 100
    assert name in " ".join(lines) and " ".join(lines).count("53.3%") == 8
