"""Skull: lay roses or a skull, and bid on how many roses you can turn over."""

PLAYERS = range(3, 7)


def game(table, target=2):
    discs = {seat: [False, False, False, True] for seat in table.seats}
    points, leader = {}, 1
    while True:
        alive = [seat for seat in table.seats if discs[seat]]
        if len(alive) == 1:
            return alive[0]
        order = sorted(alive, key=lambda seat: (seat - leader) % table.players)
        stacks, bids, passed = {seat: [] for seat in order}, [], set()
        for seat in order * 2:
            left = discs[seat][:]
            for disc in stacks[seat]:
                left.remove(disc)
            if left:
                stacks[seat].append(table.ask(seat, "lay", sorted(set(left)), laid=stacks[seat]))
        total = sum(map(len, stacks.values()))
        while len(passed) < len(order) - 1:
            seat, order = order[0], [*order[1:], order[0]]
            if seat in passed:
                continue
            low = bids[-1][1] + 1 if bids else 1
            bid = table.ask(seat, "bid", [0] * bool(bids) + list(range(low, total + 1)), out=sorted(passed))
            if bid:
                bids.append((seat, bid))
            else:
                passed.add(seat)
        leader, bid = bids[-1]
        turned = stacks.pop(leader)[::-1][:bid]
        while len(turned) < bid and not any(turned):
            seat = table.ask(leader, "turn", [seat for seat, stack in stacks.items() if stack], need=bid - len(turned))
            turned.append(stacks[seat].pop())
        if True in turned:
            del discs[leader][table.dice.below(len(discs[leader]))]
            continue
        points[leader] = points.get(leader, 0) + 1
        if points[leader] == target:
            return leader
