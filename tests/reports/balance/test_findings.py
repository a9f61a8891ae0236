"""Checks every sentence of a report against the tables in its JSON."""

import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

import bluffsim
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.evidence.assertions import Assertion
from bluffsim.analyses.stats.intervals import wilson
from bluffsim.reports.balance import plots
from bluffsim.reports.render import charts
from bluffsim.sim.util.text import printable
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store

DONUT = [
    *("number-bluff", "clothing-bluff", "donut-round", "open-season", "judge", "number-bluff:lives=1"),
    *("number-bluff:next_speaker=most-lives", "animal-bluff:lives=9", "donut-round:donut_when=always,lives=2"),
    *("judge:players=6", "clothing-bluff:players=2,lives=10,next_speaker=most-lives", "animal-bluff:players=3"),
]
CHEAT = ["multi-card", "multi-card:max_turns=45", "multi-card:max_turns=90", "multi-card:deal=3", "miscount:deal=4"]
TABLES = [None, None, "simple", "casual", ["expert", "casual"], ["Mum=expert", "A {0} <b>=casual", "Bob=casual"]]
NUMBER = re.compile(r"−?\d[\d,]*(?:\.\d+)?")
SIZES = {
    word: size for size, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2)
}
UNPROVEN = "are unproven|no reliable learned bot|{x:shortcoming}|give no verdict"


def random_report(seed):
    dice = Random(seed)
    variants = dice.choices(CHEAT if seed % 4 == 0 else DONUT, k=dice.randint(1, 5))  # one name may come twice
    table, sized = dice.choice(TABLES), any("players" in each for each in variants)
    return bluffsim.report(
        variants,
        players=None if sized else dice.choice([4, 4, 5, "3-4"]),
        strategy=table[:2] if isinstance(table, list) and sized else table,
        games=dice.choice([3, 200, 600] if seed % 4 == 0 else [3, 400, 3000, 3000]),
        tolerance=dice.choice([5, 10, 25]),
        pace=dice.choice([None, None, 45]),
        within=dice.choice([None, None, 4, "3..10"]),
        rotate_dealer=dice.random() < 0.2,
        seed=seed,
        progress=False,
    )


class Reader:
    def __init__(self, result, game_report):
        data, self.section = result.to_dict(), game_report.section
        self.tolerance, self.findings = data["tolerance"], game_report.findings
        title = self.section.title
        self.tables = {name: [row for row in data[name] if row["game"] == title] for name in result.tables}
        self.names = [each.name for each in self.section.candidates]

    def row(self, figure):
        return self.tables[figure.table][figure.place]

    def estimate(self, figure):
        row, column = self.row(figure), figure.column
        start = f"{column}_" if f"{column}_low" in row else ""
        return row.get(column), row.get(f"{start}low"), row.get(f"{start}high")

    def values(self, figures):
        return [self.estimate(figure)[0] for figure in figures]

    def score(self, figure):
        (row,) = (row for row in self.tables["scorecard"] if (row["variant"], row["players"]) == figure.at)
        return row

    def levels(self, figure):
        skills = (row for row in self.tables["checks"] if row["kind"] == "skill" and row["trusted"])
        return [row for row in skills if (row["variant"], row["players"]) == figure.at]

    def check(self):
        for finding in self.findings.values():
            for sentence in (finding.headline, *finding.detail):
                claims = {name: part for name, part in sentence.parts.items() if isinstance(part, Assertion)}
                for claim in claims.values():
                    self.check_claim(claim)
                says_so = finding.topic in ("Choices", "Unused options") and re.search(UNPROVEN, str(finding))
                if not re.search(UNPROVEN, sentence.template) and not says_so:
                    assert all(self.row(figure)["trusted"] for claim in claims.values() for figure in claim)
                self.check_numbers(sentence, claims)
                self.check_names(sentence, claims)
                self.check_words(sentence, claims)
            if pick := finding.headline.parts.get("pick"):
                self.check_advice(pick, finding)
        assert "certainty" in list(self.findings)[:3]
        self.check_comparison()
        if "no verdict" not in self.findings:
            self.check_extremes()

    def check_claim(self, claim):
        assert all(figure.at == (self.row(figure)["variant"], self.row(figure)["players"]) for figure in claim)
        for place, (value, low, high) in enumerate(map(self.estimate, claim)):
            holds = {
                "stand": lambda: True,
                "equal": lambda: value in claim.bound,  # noqa: B023
                "unmeasured": lambda: value is None,  # noqa: B023
                "over": lambda: value > claim.bound,  # noqa: B023
                "under": lambda: value < claim.bound,  # noqa: B023
                "shown over": lambda: low > claim.bound,  # noqa: B023
                "shown under": lambda: high < claim.bound,  # noqa: B023
                "least": lambda: place or value == min(self.values(claim.among)),  # noqa: B023
                "most": lambda: place or value == max(self.values(claim.among)),  # noqa: B023
            }
            assert holds[claim.kind](), claim

    def check_numbers(self, sentence, claims):
        """A sentence is short, with at most two figures. Each is a cell that it cites, as rounded."""
        assert len(" ".join(sentence.pieces[::2]).split()) + len(sentence.pieces[1::2]) <= 25, str(sentence)
        text = " ".join(sentence.pieces[::2])
        for words in (part for part in sentence.parts.values() if isinstance(part, str)):
            text = re.sub(rf"(?<![\d.]){re.escape(printable(words))}(?!\.?\d)", "", text)
        figures = [figure for claim in claims.values() for figure in claim]
        labels = [self.row(each).get(key) for each in figures for key in ("strategy", "shortcoming")]
        for label in filter(None, [*labels, *(bot.label for bot in self.section.bots)]):
            text = text.replace(label, "")
        assert not re.search(r"--\w|\.py|family|self-play|\blead\b", text), str(sentence)
        seats = {self.row(each).get(key) for each in figures for key in ("seat", "best_seat", "worst_seat")}
        assert set(map(int, re.findall(r"[Ss]eat (\d+)", text))) <= seats
        numbers = NUMBER.findall(re.sub(r"[Ss]eat \d+", "", text))
        assert len(numbers) <= 2, str(sentence)
        if "{x:margin}" in sentence.template:
            widest = max(max(high - value, value - low) for value, low, high in map(self.estimate, figures))
            assert 0 <= int(numbers.pop()) - 100 * widest < 1
        cells = [
            value * scale for value in self.values(figures) if isinstance(value, int | float) for scale in (1, 100)
        ]
        for found in numbers:
            digits = found.rstrip(",").replace(",", "").replace("−", "-")
            step = 10.0 ** -len(digits.partition(".")[2])
            assert any(abs(float(digits) - cell) <= step / 2 + 1e-9 for cell in cells), (found, str(sentence))

    def check_names(self, sentence, claims):
        figures = [figure for claim in claims.values() for figure in claim]
        cited = {each.variant for each in figures} | {self.row(each).get("against") for each in figures}
        for name, after in zip(sentence.pieces[1::2], sentence.pieces[2::2], strict=True):
            assert name in cited
            if size := re.match(r" with (\w+) players", after):
                assert (name, SIZES[size[1]]) in {each.at for each in figures}
        if size := re.match(r"With (\w+) players, ", str(sentence)):
            assert {each.players for each in figures} <= {SIZES[size[1]]}

    def check_words(self, sentence, claims):
        """What the template itself asserts."""
        template, rows = sentence.template, {name: list(map(self.row, claim)) for name, claim in claims.items()}
        for name in re.findall(r"\{x:are\} \{(\w+)\}|but \{(x)\} ", template):
            assert len({row["verdict"] for row in rows["".join(name)]}) == 1
        if re.search(r"(It is|\{x:are\}) fair (\{x:among\}|at every|for them|too)", template):
            assert {row["verdict"] for row in rows["x"]} == {"fair"}
        if re.search("would do too|makes it fair|need no change", template):
            assert {row["verdict"] for row in rows["x"]} == {"fair"}
        if "least fair number" in template:
            fair = Counter(row["players"] for row in self.tables["scorecard"] if row["verdict"] == "fair")
            own = fair.pop(claims["x"].first.players, 0)
            assert own < min(fair.values())
        if "{least}, not {own}" in template:
            slow, (least,), (own,) = (self.values(claims[name]) for name in ("x", "least", "own"))
            assert min(slow) == least > own
        if re.search("is (still )?unfair", template):
            assert {row["verdict"] for row in rows["x"]} == {"unfair"}
        if "more games to tell" in template:
            assert {row["verdict"] for row in rows["x"]} == {"undecided"}
        if "at every level" in template:
            assert rows["x"] == self.levels(claims["x"].first)
        if "mastered" in template:
            assert all(row["check"] == "learned" and not row["shortcoming"] for row in rows["x"])
            assert max(row["challenger_gain"] for row in rows["x"]) <= 0.05
            assert "trained to beat them" in str(self.findings["certainty"])
        if " pays" in template:
            assert claims["x"].kind == "shown over" and len({row["strategies"] for row in rows["x"]}) == 1
        if "untested" in template and "x" in claims:
            assert all(value in (None, 0) or value is True for value in self.values(claims["x"]))
        most = self.section.first.within[1] if self.section.first.within else 20
        for pick in claims.get("pick", ()):
            for row in [self.score(pick), *([self.row(pick)] if pick.table == "checks" else [])]:
                assert (row["unfinished"] or 0) <= 0.01 and (row["no_turn"] or 0) <= 0.05
                assert (row["minutes_median"] or 0) <= most and (row["wait_minutes"] or 0) <= 5

    def check_advice(self, pick, finding):
        if finding is self.findings.get("comparison"):
            rows, only_fairness = self.tables["comparison"], "the fairer of the two" in str(finding)
            marks = {row["mark"] for row in rows if row["aspect"] == "fairness" or not only_fairness}
            assert ("worse" if pick.first.variant == self.names[1] else "better") not in marks
            return
        if finding.topic != "Your table":
            assert self.row(pick.first)["verdict"] == "fair"
            is_unfair = any(row["verdict"] == "unfair" for row in self.levels(pick.first))
            assert not is_unfair or f"though, {pick.first.variant} is unfair" in str(finding)
        rivals = [row for row in self.tables["scorecard"] if row["players"] == pick.first.players and row["trusted"]]
        rivals = [row for row in rivals if row["unfinished"] + (row.get("drawn") or 0) <= 0.5]
        focuses = {each.name: each.focus.players for each in self.section.candidates}
        rivals = [row for row in rivals if focuses[row["variant"]] == row["players"]]
        assert "cost" in self.findings or len(rivals) < 2
        if "much quicker" in str(self.findings.get("cost")):
            quickest = [row["minutes_median_high"] for row in rivals if row["games"] > 100]
            assert all(self.score(pick.first)["minutes_median_low"] < 1.5 * minutes for minutes in quickest)

    def check_comparison(self):
        """Every change is the difference of figures in the other tables, and a mark needs an interval without 0."""
        card = {(row["variant"], row["players"]): row for row in self.tables["scorecard"]}
        for row in self.tables["changes"]:
            before, after = (card[row[side], row["players"]] for side in ("against", "variant"))
            for column in ("seat_lead", "turns_mean", "unfinished"):
                assert row[column] == pytest.approx(after[column] - before[column], abs=1e-9)
        for row in self.tables["comparison"]:
            assert (row["mark"] == "not known") == (row["before"] is None or row["after"] is None)
            if row["mark"] != "not known":
                assert row["change"] == pytest.approx(row["after"] - row["before"], abs=1e-9)
            if row["mark"] in ("better", "worse"):
                assert (row["change_low"] or 0) > 0 or (row["change_high"] or 0) < 0
                if row["aspect"] != "length":
                    assert (row["mark"] == "better") == (
                        (row["change"] > 0) == (row["aspect"] in ("skill", "bluffing"))
                    )

    def check_extremes(self):
        """No table has a longer wait than the longest that is told, and comebacks come with what chance gives."""
        waits = [row["wait_minutes"] for row in self.tables["scorecard"] if row["wait_minutes"]]
        assert self.values(self.findings["taking part"].detail[0].parts["x"]) == [max(waits)]
        comebacks = self.findings.get("comebacks")
        sizes = [figure.players for figure in comebacks.headline.parts["x"]] if comebacks else []
        winners = 2 if self.tables["seats"][0].get("team") else 1
        assert not sizes or f"{100 - 100 * winners / max(sizes):.0f}%." in str(comebacks)


def checked(result):
    for game_report in result._game_reports:
        Reader(result, game_report).check()
    return result


@pytest.mark.parametrize("seed", range(24))
def test_every_finding_of_a_random_report_is_borne_out_by_its_tables(seed):
    checked(random_report(seed))


def report(variant, **arguments):
    return checked(bluffsim.report(variant, **{"games": 3000, "seed": 1, "progress": False} | arguments))


def said(result, topic):
    return str(result._game_reports[0].findings[topic])


def test_rules_for_two_are_not_advised_for_six():
    two_player = "clothing-bluff+donut-round:players=2,lives=10,next_speaker=most-lives"
    result = report([two_player, "clothing-bluff:players=6"], games=9000)
    text = " ".join(result.findings["Dog Hat Donut"])
    assert f"{two_player} with two players" in text and f"{two_player} with six" not in text
    assert "much quicker" not in text and result.tables["comparison"].empty  # there is nothing to set it against


def test_rules_that_leave_somebody_out_are_passed_over():
    """At 2,000 games a share's standard error is 1.1 points."""
    silent = "number-bluff:next_speaker=most-lives"
    result = report(["number-bluff:lives=4", silent, "number-bluff:lives=3/9/3/3"], players=4, games=8000, tolerance=12)
    assert list(result.scorecard.no_turn) == pytest.approx([0, 0.48, 0], abs=0.045)
    assert f"{silent} is fair too, but at the price of players who get no turn" in said(result, "choice")
    assert re.search(rf"{silent} +fair\*", str(result)) and "* A drawback: players who get no turn" in str(result)


def test_rules_that_leave_out_only_casual_bots_are_not_advised_for_them(monkeypatch):
    usual = Case.no_turn.fget
    often = property(lambda case: wilson(1, 2) if case.bots[0].label == "casual" else usual(case))
    monkeypatch.setattr(Case, "no_turn", often)
    result = report(["judge:lives=4", "judge:lives=5", "judge:lives=6"], players=3, games=400, tolerance=40)
    assert "It is fair among regular bots." in said(result, "choice") and "casual" not in said(result, "choice")
    assert "But among casual bots, somebody has no turn in 50" in said(result, "taking part")


def test_of_fair_rules_the_far_quicker_are_advised_with_that_reason():
    result = report(["judge:lives=6", "judge:lives=2", "judge:lives=5"], players=3, games=400, tolerance=40)
    choice = result._game_reports[0].findings["choice"]
    assert str(choice.headline) == "With three players, play judge:lives=2"
    assert str(choice.detail[1]).startswith("So are judge:lives=6 and judge:lives=5, but among regular bots a game")


def test_the_kindest_rules_are_ones_that_finish():
    stalling, table = "multi-card+discard-fours:decks=1", ["expert", "expert", "casual", "casual", "casual"]
    result = report(["multi-card", stalling], strategy=table, games=200, settings={"max_turns": 400})
    assert result.scorecard.unfinished[1] > 0.05
    assert "multi-card is kindest of those with no drawback" in said(result, "table")
    assert list(result.tables["comparison"].query("aspect == 'completion'").mark) == ["worse"]


def test_what_the_user_has_settled_is_not_doubted_or_assumed():
    cards = [{"number": n, "animal": f"a{n}", "clothing": "hat", "donut": n % 2} for n in range(1, 9)]
    result = report(["donut-round", "donut-round:donut_when=always"], players=3, games=20)
    checks = result.tables["checks"].groupby("variant", sort=False).check
    assert [("donut_when=last-two" in set(each)) for _, each in checks] == [True, False]
    assert result.assumptions[0].startswith("The deck is assumed")
    assert report("judge", settings={"deck": cards}, players=3, games=20).assumptions == []


def test_a_learned_player_that_holds_gives_a_verdict_with_its_challengers_gain():
    result = report("multi-card", players=4, tolerance=10)
    assert result.findings["Cheat"][0].startswith(
        "With four players, multi-card is fair among casual bots, but unfair among learned bots."
    )
    (row,) = result.tables["mastery"].itertuples()
    assert row.holds and row.challenger_gain == result.scorecard.top_challenger_gain[0]
    assert "mastered multi-card" in said(result, "certainty")
    edges = result.tables["edges"].query("not reported and kind == 'length'")
    assert edges.share.sum() == pytest.approx(1)
    assert edges.gap.sum() == pytest.approx(result.scorecard.top_seat_lead[0], abs=0.12)  # four standard errors
    assert said(result, "bluffing").startswith("Among learned bots") and said(result, "edge").startswith(
        "Among learned"
    )


def test_a_variant_without_a_learned_player_is_compared_at_the_level_that_both_have():
    result = report(["number-bluff", "number-bluff:lives=2"], players=4)
    assert list(result.scorecard.top_level) == ["learned", "expert"]
    rows = result.tables["comparison"].fillna({"level": "reported"}).set_index(["aspect", "level"])
    assert list(rows.index) == [
        *(("fairness", "reported"), ("fairness", "expert"), ("length", "reported")),
        *(("skill", "expert"), ("bluffing", "expert")),
    ]
    assert list(rows.mark[2:4]) == ["better", "worse"]  # fewer lives give a shorter game, with more luck
    assert re.search("makes games shorter.* But it .*rewards skill less", result.findings["Dog Hat Donut"][0])
    assert "no reliable learned bot for number-bluff:lives=2." in said(result, "certainty")
    text = str(result)
    assert text.index("Fairness") < text.index("Which rules?") and "not known" in text
    with charts.styled():
        axes = plots.draw("checks", result._game_reports[0]).axes[0]
    assert [note.get_text() for note in axes.texts] == ["learned: not known"]


@pytest.mark.parametrize(("within", "mark"), [(None, "worse"), ("6..9", "better")])
def test_longer_is_better_only_towards_the_chosen_time(within, mark):
    result = report(["judge", "judge:lives=6"], players=4, games=200, within=within)
    assert list(result.tables["comparison"].query("aspect == 'length'").mark) == [mark]
    assert "makes games longer" in said(result, "comparison")


def test_a_change_agrees_with_figures_that_took_more_games():
    lead = report("animal-bluff", players=4, strategy="random", games=10_000).scorecard.seat_lead[0]
    variants = ["animal-bluff", "animal-bluff:lives=1"]
    result = report(variants, players=4, strategy="random", games=10_000, tolerance=100 * lead)
    assert result.scorecard.games[0] > result.tables["changes"].games[0]  # `checked` has compared the figures


def test_the_terminal_gets_few_words():
    variants = ["number-bluff", "alternating", "judge"]
    assert len(str(report(variants, games=3000, tolerance=10)).split()) <= 350


def test_the_nearest_to_fair_has_no_drawback():
    silent, variants = "number-bluff:next_speaker=most-lives", ["number-bluff:lives=4", "number-bluff:lives=3/5/3/3"]
    result = report([*variants, silent], players=4, tolerance=1)
    for text in (said(result, "choice"), said(result, "strong players")):
        assert f"Of those with no drawback, {variants[0]} is the least unfair" in text


def test_perfect_play_overrules_the_bots():
    result = report("number-bluff", players="2,3", games=100_000)
    (perfect,) = result.tables["checks"].query("check == 'perfect'").itertuples()
    assert (result.scorecard.verdict[0], perfect.verdict, perfect.flips) == ("fair", "unfair", True)
    assert perfect.best_win_rate_low < 0.5505 < perfect.best_win_rate_high < 0.56
    assert "Under perfect play, number-bluff is unfair with two players" in said(result, "sizes")


def test_a_bots_weakness_is_no_advice():
    text = said(report("descending:max_turns=900", players=4), "calling")
    assert text.startswith("Among expert bots, calling was not shown to pay") and "no advice" in text


def test_named_players_keep_their_neighbours():
    table = {"Mum": "expert", "Ann": "casual", "Bob": "casual"}
    result = report(["number-bluff", "number-bluff:lives=2/4/4"], strategy=table, rotate_dealer=True)
    run = bluffsim.run("number-bluff:lives=2/4/4", players=3, strategy=table, rotate_dealer=True, games=3000, seed=1)
    chances = result.tables["chances"][3:]
    assert (list(chances.strategy), list(chances.win_rate)) == (list(table), list(run.strategies.win_rate))
    assert list(result._game_reports[0].answer) == ["table", "comparison", "certainty"]
    assert "--rotate-dealer" in result.to_dict()["reproduce"]


@pytest.fixture
def unsettled(monkeypatch):
    """Gives the shipped player of `number-bluff` evidence that its seats were still moving."""
    shipped = model_store.shipped

    def still_moving(ruleset):
        if (player := shipped(ruleset)) and ruleset.name == "number-bluff":
            return replace(player, evidence=player.evidence.model_copy(update={"seat_shift": 0.2}))
        return player

    monkeypatch.setattr(model_store, "shipped", still_moving)


def test_no_finding_rests_on_a_player_that_does_not_hold(unsettled):
    result = report("number-bluff", players=4, games=400)
    (row,) = result.tables["checks"].query("check == 'learned'").itertuples()
    assert (row.trusted, row.unsettled, result.scorecard.top_level[0]) == (False, True, "expert")
    assert f"for number-bluff: the one tried {row.shortcoming}." in said(result, "certainty")
    assert "unsettled" in str(result) and "mastered" not in str(result)
    assert any(line.startswith("The learned bots of number-bluff did not pass") for line in result.warnings)


@pytest.mark.parametrize("shift", [0.01, 0.07])
def test_an_advantage_that_another_seed_does_not_repeat_is_called_unsettled(monkeypatch, shift):
    player = model_store.shipped(ruleset("number-bluff"))
    player = replace(player, evidence=player.evidence.model_copy(update={"seed_shift": shift}))
    monkeypatch.setattr(model_store, "shipped", lambda rules: player if rules.rules.players == 4 else None)
    result = report("number-bluff", players=4, games=400)
    assert "mastered" in said(result, "certainty")
    assert ("unsettled in number-bluff" in said(result, "certainty")) == (shift > 0.03)


@pytest.mark.parametrize("variants", [["number-bluff"], ["number-bluff", "multi-card"]])
@pytest.mark.parametrize("strategy", ["learned", ["learned", "casual"]])
def test_such_a_player_that_is_asked_for_gives_figures_but_no_verdict(unsettled, variants, strategy, tmp_path):
    result = report(
        variants, strategy=strategy, players=4, games=200, out=tmp_path / "report" if variants[1:] else None
    )
    assert said(result, "no verdict").startswith("The chosen bots give no verdict on number-bluff.")
    assert ["seats" in each.findings for each in result._game_reports] == [False, True][: len(variants)]
    assert result.scorecard.seat_lead.notna().all()
