"""The charts of `tune` and `exploit`."""

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from bluffsim.analyses.search.exploit import Exploit
from bluffsim.analyses.search.tune import Tuning
from bluffsim.reports import charts, exploit, tune


def draw_tuning(tuning: Tuning) -> Figure:
    figure, ruleset = Figure(figsize=(10, 3.8)), tuning.setup.ruleset
    rates, course = figure.subplots(1, 2)
    charts.dots(rates, ["as given", "tuned"], [tuning.trial.win_rate(place) for place in (1, 0)])
    rates.set_title(charts.label(tune.finding(tuning), 46))
    rates.set_xlabel("fresh games won, with 95% intervals")
    course.plot([games for games, _ in tuning.history], [rate for _, rate in tuning.history], marker=".")
    course.axhline(tuning.trial.win_rate(1).value, color=charts.GREY, linestyle="--", linewidth=1)
    course.set(title="The search", xlabel="games played (dashed: as given)", ylabel="won by a generation's candidates")
    course.xaxis.set_major_formatter(EngFormatter(sep=""))
    course.yaxis.set_major_formatter(PercentFormatter(1))
    about = f"{ruleset.name}, {ruleset.rules.players} players: {tune.about(tuning)}."
    charts.caption(figure, about, *ruleset.rules.assumptions())
    return figure


def draw_exploit(found: Exploit) -> Figure:
    paying, ruleset = found.main_changes.dropna(), found.setup.ruleset
    figure = Figure(figsize=(11 if len(paying) else 7, max(3.8, 1.8 + 0.5 * len(paying))))
    rates, *rest = figure.subplots(1, 1 + bool(len(paying)), squeeze=False)[0]
    names, wins, _ = zip(*exploit.contenders(found), strict=True)
    charts.dots(rates, names, wins, found.conforming.value)
    rates.set_title(charts.label(exploit.finding(found), 38))
    rates.set_xlabel("fresh games won, with 95% intervals")
    for worths in rest:
        charts.dots(worths, paying["habit"].tolist(), paying[["worth", "low", "high"]], 0)
        worths.set_yticks(range(len(paying)), [charts.label(habit, 42) for habit in paying["habit"]], fontsize=9)
        worths.set(title="What it does", xlabel="win rate lost without it")
    about = f"{ruleset.name}, {ruleset.rules.players} players: {exploit.about(found)}. A lower bound, from a search."
    charts.caption(figure, about, *ruleset.rules.assumptions())
    return figure
