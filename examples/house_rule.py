"""From a house rule to a verdict: is Dog Hat Donut fairer if whoever has most lives speaks next?

python examples/house_rule.py [folder for the report] [games at each table]

In a notebook, leave out each `print`: a result shows itself as tables and a chart.
"""

import sys
from pathlib import Path

import bluffsim

PRINTED, HOUSE = "number-bluff", Path(__file__).with_name("house_rule.toml")
PLAYERS, SEED = 4, 1


def main(out: str = "house-rule-report", games: str = "100k") -> None:
    print("1. Is there anything to mend? Play the printed rules.\n")
    print(bluffsim.run(PRINTED, players=PLAYERS, games=games, seed=SEED))

    print("\n2. Does the rule file say what was meant? Read one game of it, as seat 1 sees it.\n")
    print(bluffsim.replay(variant=HOUSE, players=PLAYERS, seed=SEED, game=1, seat=1))

    print("\n3. Does it depend on the number of lives? Try each, with and without the rule, on the same deals.\n")
    vary = {"lives": range(2, 6), "next_speaker": ["left", "most-lives"]}
    print(bluffsim.sweep(PRINTED, vary=vary, players=PLAYERS, games=games, seed=SEED))

    print("\n4. Does it hold for other players, and under other readings of the rules? Set the two side by side.\n")
    report = bluffsim.report([PRINTED, HOUSE], players=PLAYERS, games=games, seed=SEED, out=out)
    print(report)

    print(f"\n5. The verdict, for {PLAYERS} players.\n")
    for row in report.scorecard.itertuples():
        gap = f"{row.seat_lead:.1%} of games ({row.seat_lead_low:.1%} to {row.seat_lead_high:.1%})"
        print(f"{row.variant}: {row.verdict} with {row.strategies} players. The seat advantage is {gap}.")
    print(*report.scorecard["assumptions"].unique())
    print(f"Whether that holds for other players, and all else that the rule changes: {Path(out, 'index.html')}")


if __name__ == "__main__":
    main(*sys.argv[1:3])
