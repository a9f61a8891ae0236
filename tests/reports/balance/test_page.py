"""One report with awkward names, as files and in a browser."""

import csv
import html
import json
import re
import shlex
import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import bluffsim
from bluffsim.reports.balance import plots
from bluffsim.reports.render import charts

NAME = "=<script>document.title=1</script> $\\frac$ [bold] & a name that goes on and on"
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)

# A frame gives a phone's width, which is less than a headless window's least.
MEASURE = """<iframe style="border:0;width:%dpx;height:800px" srcdoc="%s" onload='
const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
all("details").forEach((folded) => folded.open = true);
document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    clipped: all("h1, h2, h3, p, li, pre, dt, dd, figure, .scorecard td")
        .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.textContent),
    images: all("img").map((image) => [image.naturalWidth, image.width, image.alt]),
    fetched: this.contentWindow.performance.getEntriesByType("resource").map((entry) => entry.name),
    scripts: page.scripts.length,
    text: page.body.innerText,
})'></iframe>"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "our rules.toml").write_text(f"name = '{NAME}'\nbase = 'judge'\nlives = 2")
    variants = ["number-bluff", folder / "our rules.toml", "classic:max_turns=60"]
    table = ["expert", "casual"]
    cover = {"title": "<b>Ours</b>", "note": "Dear all,\n<script>1</script>", "out": folder / "out"}
    result = bluffsim.report(variants, players="3-4", strategy=table, games=300, seed=1, within="1..3", **cover)
    return result, folder / "out", (folder / "out" / "index.html").read_text(encoding="utf-8")


@pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH")
@pytest.mark.parametrize("width", [1280, 360])
def test_in_a_browser(made, tmp_path, width):
    """The page is alone in its folder here, so it must hold all that it needs."""
    (tmp_path / "frame.html").write_text(MEASURE % (width, html.escape(made[2])), encoding="utf-8-sig")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    line = [BROWSER, *flags, f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "frame.html").as_uri()]
    dom = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=180, check=True).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert (seen["overflow"], seen["clipped"], seen["fetched"], seen["scripts"]) == (0, [], [], 0)
    assert len(seen["images"]) == 2 * len(plots.CHARTS)
    assert all(natural and shown > 0.6 * natural and alt for natural, shown, alt in seen["images"])
    assert NAME in seen["text"] and seen["text"].index("<b>Ours</b>") < seen["text"].index("Dear all,\n<script>")
    order = [
        seen["text"].index(words)
        for words in ("Is it fair with", "Scorecard", "12 crocodile", "Is it fair?", "limits of bots")
    ]
    assert order == sorted(order)


def test_every_table_and_chart_is_a_file_beside_it(made):
    _, out, page = made
    linked = set(re.findall(r'href="(?!#|data:)([^"]+)"', page))
    assert {unquote(link).removeprefix("./") for link in linked} == {path.name for path in out.glob("[!.]*")} - {
        "index.html"
    }
    tables = re.findall(r'<table class="(?!verdicts|crib-part)', page)  # all the crib sheets share one file
    assert len(tables) + page.count("-crib-sheets.csv") == len(list(out.glob("*.csv")))
    assert page.count("<img") == page.count('src="data:image/svg+xml') == len(list(out.glob("*.svg")))


def test_it_has_every_finding_and_its_prose_is_short_and_names_no_option(made):
    result, _, page = made
    blocks = re.findall(r"<(p|h3|li)\b[^>]*>(.*?)</\1>", page.partition("</style>")[2], re.DOTALL)
    blocks = [re.sub(r"<i>.*?</i>", "NAME", text).replace("</h3>", " ") for _, text in blocks if 'href="./' not in text]
    prose = [" ".join(html.unescape(re.sub(r"<p class=.kicker.>.*?</p>|<[^>]*>", "", text)).split()) for text in blocks]
    for sentence in (sentence for text in prose for sentence in re.split(r"(?<=[.?]) ", text)):
        assert len(sentence.split()) <= 25 and not re.search(r"--\w|\.(py|toml|json)\b|family", sentence), sentence
    for finding in (finding for each in result._game_reports for finding in each.findings.values()):
        assert "NAME".join(finding.headline.pieces[::2]) in " ".join(prose)


def test_names_stay_text(made):
    result, out, page = made
    assert "<script" not in page
    cells = [cell for path in out.glob("*.csv") for row in csv.reader(path.open(encoding="utf-8")) for cell in row]
    assert f"'{NAME}" in cells
    assert not [cell for cell in cells if cell.startswith("=")]
    assert "[bold]" in repr(result)


@pytest.mark.parametrize("name", plots.CHARTS)
def test_no_chart_clips_or_overlaps_its_labels(made, name):
    with charts.styled():
        figure = plots.draw(name, made[0]._game_reports[0])
        FigureCanvasAgg(figure).draw()
    drawn = figure.get_tightbbox()
    assert drawn.x0 >= 0 and drawn.y0 >= 0 and drawn.x1 <= figure.get_figwidth() and drawn.y1 <= figure.get_figheight()
    labels = [text.get_window_extent() for text in (*figure.axes[0].get_yticklabels(), *figure.texts)]
    assert not any(one.overlaps(other) for one, other in combinations(labels, 2))


def commands(page, name):
    return [
        shlex.split(html.unescape(line))[1:]
        for line in re.findall(rf"<code>(bluffsim {name} .*?)</code>", page, re.DOTALL)
    ]


def test_its_command_reproduces_it_for_a_reader(made, cli):
    shutil.copytree(made[1], Path(), dirs_exist_ok=True)
    (line,) = commands(made[2], "report")
    assert "our rules.toml" in line
    assert json.loads(cli([*line, "--format", "json"]).stdout)["scorecard"] == made[0].to_dict()["scorecard"]
    assert Path("report/index.html").read_text(encoding="utf-8") == made[2]


def test_its_replays_tell_the_games_that_it_promises(made, cli):
    shutil.copytree(made[1], Path(), dirs_exist_ok=True)
    promises = re.findall(r"<dd>(?:An unfinished game|[^<]*, of (\d+) turns):<pre>", made[2])
    assert "" in promises and len(promises) >= 4
    for turns, line in zip(promises, commands(made[2], "replay"), strict=True):
        ending = cli(line).stdout
        assert (f"{turns} turns" if turns else "unfinished") in ending
