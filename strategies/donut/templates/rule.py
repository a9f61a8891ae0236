"""A speaker who is caught in a lie loses more than one life."""

# The line above is printed with the rules. For all that a table has, see help(Table) or docs/reference/rule-files.md.
from bluffsim.donut import Table

# Each function is one step. These act on the table: after_deal, after_turn
# These answer in place of the printed rules: first_speaker, style, responder, lives_lost, winner, next_speaker


def lives_lost(table: Table, seat: int, penalty: int = 2) -> int:
    """A keyword default is a setting, as in --set penalty=3."""
    caught = seat == table.speaker and table.was_lie and table.loss(seat) > 0
    return penalty if caught else table.loss(seat)
