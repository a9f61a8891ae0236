"""Makes the crib sheets of the shipped players that hold, and prints the figures for docs/how-to/explain.md.

    python benchmarks/crib_sheets.py [VARIANT ...] [--threads N]

With no variant, it makes only the sheets that are missing, and removes those of players that are no longer shipped.
"""

import argparse
import time

from bluffsim.analyses.explain import store
from bluffsim.reports.common.crib_sheet import roughly
from bluffsim.reports.render.numbers import with_interval
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.jobs.runner import Runner, ThreadPool
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LearnedPlayer
from bluffsim.strategies.learned.player_file import read_player


def lacking_sheets() -> list[LearnedPlayer]:
    """Remove the stale sheets, and return the shipped players that hold and have none."""
    folders = [model_store.shipped_folder(game) for game in games().values()]
    players = [read_player(path) for folder in folders for path in sorted(folder.glob("*.json"))]
    wanted = {store.shipped_path(player.ruleset, player.name): player for player in players if player.holds}
    for stale in {path for folder in folders for path in folder.glob("sheets/*.json")} - wanted.keys():
        stale.unlink()
    return [player for path, player in wanted.items() if not path.exists()]


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("variants", nargs="*", metavar="VARIANT")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    named = [
        model_store.shipped(ruleset(variant)) or parser.error(f"{variant} has no shipped player")
        for variant in arguments.variants
    ]
    print("| variant | rules | the sheet wins | the player wins | edge kept | against the player | CPU time |")
    print("|---" * 7 + "|")
    with Runner(ThreadPool(arguments.threads)) as runner:
        for player in named or lacking_sheets():
            started = time.process_time()
            sheet = store.made_for(player.ruleset, player.bot, runner)
            store.write(sheet, store.shipped_path(player.ruleset, player.name))
            first, own = sheet.tables[0], sheet.tables[-1]
            wins = [
                with_interval(first.sheet),
                with_interval(first.strategy),
                roughly(first.kept),
                with_interval(own.sheet),
            ]
            seconds = time.process_time() - started
            print(
                f"| `{player.ruleset.name}` | {len(sheet.sentences)} | {' | '.join(wins)} | {seconds:.0f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
