"""The Resistance: two spies try to fail three missions."""

from collections import Counter

PLAYERS = [5, 6]
SIZES = {5: [2, 3, 2, 3, 3], 6: [2, 3, 4, 3, 4]}


def game(table):
    spies = set(table.shuffled(table.seats)[:2])
    loyal = set(table.seats) - spies
    results, leader = [], 1
    for size in SIZES[table.players]:
        for _ in range(5):
            team = []
            while len(team) < size:
                free = [seat for seat in table.seats if seat not in team]
                team.append(table.ask(leader, "pick", free, team=team, spies=sorted(spies) if leader in spies else []))
            votes = Counter(
                table.ask(seat, "vote", [False, True], team=tuple(team), results=results) for seat in table.seats
            )
            table.say(f"{', '.join(str(seat) for seat in team)}: {votes[True]} in favour.")
            leader = table.left_of(leader)
            if votes[True] > votes[False]:
                break
        else:
            return spies
        fails = [table.ask(seat, "fail", [False, True], results=results) for seat in team if seat in spies]
        table.measure("spies on a mission", len(spies & set(team)))
        results.append(not any(fails))
        if results.count(False) == 3:
            break
    return sorted(loyal if sum(results) >= 3 else spies)
