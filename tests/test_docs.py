"""The docs' commands still parse, and their links still lead somewhere."""

import re
import shlex
from pathlib import Path

import click
import pytest

from bluffsim.commands import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def commands(page):
    blocks = re.findall(r"^```(?:sh|console)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    lines = (line.removeprefix("$ ") for block in blocks for line in block.replace("\\\n", " ").splitlines())
    return [
        shlex.split(re.split(r" [|>&]", line)[0], comments=True)[1:] for line in lines if line.startswith("bluffsim ")
    ]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_command_parses_and_every_command_is_shown():
    shown = set()
    for name, *words in (command for page in PAGES for command in commands(page) if "--help" not in command):
        cli.get_command(click.Context(cli), name).make_context(name, words)
        shown.add(name)
    assert shown == set(cli.list_commands(click.Context(cli)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {index.parent / path for path in re.findall(r"\]\(([^)#]+)", index.read_text(encoding="utf-8"))}
    assert set(index.parent.rglob("*.md")) - listed == {index}
    assert "(docs/README.md)" in (ROOT / "README.md").read_text(encoding="utf-8")
