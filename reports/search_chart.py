"""The charts of `tune` and `exploit`."""

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from bluffsim.analyses.tune import Tuning
from bluffsim.reports import charts, tune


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
    charts.caption(figure, " ".join([about, *ruleset.rules.assumptions()]))
    return figure
