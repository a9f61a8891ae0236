"""The suggestions and the example game on the page, in the terminal and in a saved report."""

import html
import re

import pandas as pd
import pytest

import bluffsim
from bluffsim.analyses.balance.suggestions import Suggestions
from bluffsim.reports.balance import example_game, suggestions


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    out, variants = tmp_path_factory.mktemp("report"), ["animal-bluff", "animal-bluff:lives=2"]
    result = bluffsim.report(variants, players=4, games=8000, seed=1, progress=False, suggest=True, out=out)
    page = (out / "index.html").read_text(encoding="utf-8")
    return result, out, " ".join(html.unescape(re.sub("<[^>]+>", "", page)).split())


def test_the_page_and_the_terminal_say_what_the_tables_hold(written):
    result, _, page = written
    printed, table = " ".join(str(result).split()), result.tables["suggestions"]
    for row in result.tables["faults"].itertuples():
        assert (row.fault, row.outcome) == ("seat_lead", "helped")
        opening = f"Among {row.strategies} bots, the worst fault is a seat advantage of {100 * row.value:.1f} points."
        assert opening in page and opening in printed
    for row in table.query("is_fault").itertuples():
        assert row.effect == "better" and row.difference_high < 0
        figures = f"{100 * row.before:.1f} → {100 * row.after:.1f} points"
        assert f"{row.change} Seat advantage: {figures} ({100 * row.after_low:.1f}–{100 * row.after_high:.1f})" in page
        assert row.change in printed
    costs = table.query("effect == 'worse'").drop_duplicates(["variant", "change", "measure"])
    cards = [card for advice in suggestions.advice(result._study.sections[0]) for card in advice.cards]
    assert sum(len(card.costs) for card in cards) == len(costs) > 0


def test_the_tables_open_again(written):
    result, out, _ = written
    saved = bluffsim.load(out / "report.json")
    for name in ("faults", "suggestions", "example"):
        assert list(getattr(saved, name).columns) == list(result.tables[name].columns)
        assert len(getattr(saved, name)) == len(result.tables[name]) > 0
    assert list(pd.read_csv(out / "donut-suggestions.csv").change) == list(saved.suggestions.change)
    assert list(saved.suggestions.after) == pytest.approx(list(result.tables["suggestions"].after))
    assert str(saved) == str(result)
    assert "--suggest" in saved.reproduce


def test_the_example_game_is_on_the_page(written):
    result, _, page = written
    lines = result.tables["example"]
    assert set(lines.part) == {"shared", "before", "after"}
    assert f"The two games first differ in turn {lines.turn.max()}" in page
    assert all(text in page for text in lines.text)


def test_every_sentence_is_short(written):
    section = written[0]._study.sections[0]
    story = example_game.story(section)
    sentences = [story.title, story.opening, *story.shared, *(line for _, side in story.sides for line in side)]
    sentences += [
        line for each in suggestions.advice(section) for line in (each.headline, *each.detail, *each.gaps, *each.notes)
    ]
    assert max(len(sentence.split()) for sentence in sentences) <= 25


@pytest.mark.parametrize(
    ("found", "words"),
    [
        ({"fault": None}, "these games show no fault"),
        ({"tried": 9}, "We tried 9 single changes, and none was shown to help"),
        ({"unlearned": 9}, "The effect of 9 changes is not known"),
        ({}, "It has no setting to change."),
        ({"tried": 2, "failed": ["rounds=6"]}, "We left out “rounds=6”, under which the code fails."),
    ],
)
def test_it_says_plainly_when_it_has_nothing_to_suggest(written, monkeypatch, found, words):
    section = written[0]._study.sections[0]
    old = section.candidates[0].suggestions
    monkeypatch.setattr(section.candidates[0], "suggestions", Suggestions(old.examined, **{"fault": old.fault} | found))
    advice = suggestions.advice(section)[0]
    assert words in " ".join([advice.headline, *advice.detail])
    assert not advice.cards
