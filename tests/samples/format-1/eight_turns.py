"""After a set number of turns, whoever alone has most lives wins, or else the game is drawn."""

from bluffsim.donut import Table


def after_turn(table: Table, turns: int = 8) -> None:
    if table.turn == turns:
        table.end(winner=table.leader)  # with no leader, a draw
