"""Cheat, one game at a time, with Counters. Seats count from 0. A play is (cards, rank, count), and a pass None."""

from collections import Counter, defaultdict

RANKS = range(2, 15)
ACE, JOKER = 14, 15
PILE, STOCK, OUT = -2, -3, -4
LEFTOVER = ("aside", "pile", "stock")
NAMES = dict(zip(["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"], RANKS, strict=True))


def listed(cards):
    return sorted(cards.elements())


def is_lie(cards, rank, count):
    return len(cards) != count or any(card not in (rank, JOKER) for card in cards)


class Cheat:
    def __init__(self, rules, table, barred):
        self.rules, self.table, self.barred = rules, table, barred
        self.seats = range(rules.players)
        decks = rules.decks if rules.decks != "auto" else 1 if rules.players <= 4 else 2
        self.copies, self.jokers = 4 * decks, rules.jokers * decks
        self.max_cards = self.copies if rules.max_cards == "all" else rules.max_cards
        self.in_play = [rank for rank in RANKS if rank >= rules.lowest_rank]
        self.pack = Counter(dict.fromkeys(self.in_play, self.copies)) + Counter({JOKER: self.jokers})
        self.hands = [Counter(hand) for hand in table.next.hidden["hands"]]
        self.announced = self.hand_sizes()
        assert [hand.total() for hand in self.hands] == self.announced
        self.put_in = [Counter() for _ in self.seats]  # with `under`, the pile
        undealt = self.pack - sum(self.hands, Counter())
        self.out, self.under, self.stock = (undealt if rules.leftover == it else Counter() for it in LEFTOVER)
        self.known_out = [Counter() for _ in self.seats]
        self.pass_draws = rules.passing and bool(self.stock)
        self.seen = [[Counter() for _ in self.seats] for _ in self.seats]  # by one seat, going into another's hand
        self.pile_claims = Counter()
        self.rumoured, self.claimed = [Counter() for _ in self.seats], [set() for _ in self.seats]
        self.mover = self.turns = self.passes = self.rank = self.count = 0
        self.announced_pile = self.under.total()
        self.lead, self.winner = True, None
        self.gone, self.finish = [], None  # the seats that are out, in order, and how the first of them went out
        self.counts = defaultdict(Counter)
        self.leaders = []  # after each turn
        self.happened = set()
        self.history, self.moves = [[] for _ in self.seats], [[] for _ in self.seats]  # as each seat knows them

    def hand_sizes(self):
        deal, cards, players = self.rules.deal, self.pack.total(), self.rules.players
        if deal == "all":
            return [len(range(seat, cards, players)) for seat in self.seats]
        return list(deal) if isinstance(deal, tuple) else [cards // players if deal == "even" else deal] * players

    @property
    def pile(self):
        return sum(self.put_in, self.under)

    def play(self):
        while self.winner is None and self.turns < self.rules.max_turns:
            mover = self.mover
            self.players_in = self.rules.players - len(self.gone)
            if self.rules.play_until == "last-left":
                self.counts["last_two"][mover] += self.players_in == 2 < self.rules.players
            self.take_turn()
            self.settle()
            self.table.end_turn()
            if self.passes and self.stock:
                self.draw(mover)
            if self.passes == self.players_in and self.rules.all_pass == "clear":
                self.counts["clears"][mover] += bool(self.pile)
                self.clear_pile()
            self.turns += 1
            sizes = [hand.total() for hand in self.hands]
            leader = sizes.index(min(sizes)) if sizes.count(min(sizes)) == 1 else None
            self.leaders.append(self.gone[0] if self.gone else leader)
        self.happened.add("unfinished" if self.winner is None else "won")

    def go_out(self, seat, how):
        self.gone, self.finish = [*self.gone, seat], self.finish or how
        self.rumoured[seat] = Counter()
        for seen in self.seen:
            seen[seat] = Counter()

    def settle(self):
        if len(self.gone) >= (self.rules.players - 1 if self.rules.play_until == "last-left" else 1):
            self.winner = self.gone[0]
            self.counts[self.finish][self.winner] += 1
        while self.winner is None and self.mover in self.gone:
            self.happened.add("skipped")
            self.mover = self.left_of(self.mover)

    @property
    def places(self):
        order = self.gone if self.rules.play_until == "last-left" else self.gone[:1]
        return [1 + (order.index(seat) if seat in order else len(order)) for seat in self.seats]

    def take_turn(self):
        mover, rules = self.mover, self.rules
        self.allowed = self.allowed_ranks()
        self.may_pass = rules.passing and not self.lead
        play = self.ask("play", mover)
        if "lying" in self.barred[mover] and play and is_lie(*play):
            play = self.honest_play(play)
        self.declined, self.spotters = [], []
        if play is None:
            self.log_turn([], 0, 0, None)
            self.counts["passes"][mover] += 1
            self.passes += 1
            self.mover, self.lead = self.left_of(mover), self.passes == self.players_in
            if self.lead:
                self.happened.add("everybody passed")
            return

        cards, rank, count = play
        lie = is_lie(*play)
        self.count_play(*play)
        self.hands[mover] -= Counter(cards)
        self.put_in[mover] += Counter(cards)
        self.rank, self.count = rank, count
        self.announced[mover] -= count
        self.announced_pile += count
        self.pile_claims[rank] = min(self.pile_claims[rank] + count, 15)
        caller = self.find_caller(*play) if self.hands[mover] or rules.call_last_play else None
        self.log_turn(cards, rank, count, caller)

        self.mover, self.lead, self.passes = self.left_of(mover), False, 0
        self.rumoured[mover] -= Counter({rank: count} if caller is None else cards)
        self.claimed[mover].add(rank)
        if caller is None:
            self.announced[mover] = max(self.announced[mover], 1)
            for seen in self.seen:
                seen[mover] -= Counter({rank: count})
        else:
            taker, right = (mover, caller) if lie else (caller, mover)
            self.counts["called"][mover] += 1
            self.counts["caught"][mover] += lie
            self.counts["right_calls"][caller] += lie
            self.show(mover, cards, count, lie)
            self.take_pile(taker, mover, cards)
            if rules.after_call != "continue":
                self.mover, self.lead = right if rules.after_call == "winner-leads" else taker, True
        if not self.hands[mover]:
            self.go_out(mover, "lying_finishes" if lie else "true_finishes")
        if caller is not None and rules.discard_fours:
            self.discard_fours(taker)

    def log_turn(self, cards, rank, count, caller):
        called = caller is not None
        caught = called and is_lie(cards, rank, count)
        public = {"turn": self.turns + 1, "mover": self.mover + 1, "rank": rank, "count": count, "is_lead": self.lead}
        public |= {"is_last_play": not self.hands[self.mover], "declined": sorted(self.declined), "caught": caught}
        public |= {"caller": caller + 1 if called else 0, "shown": sorted(cards) if called else []}
        public |= {"taker": self.mover + 1 if caught else public["caller"]}
        for seat in self.seats:
            laid = sorted(cards) if seat == self.mover else public["shown"]
            self.history[seat].append(public | {"laid": laid, "spotted_miscount": seat in self.spotters})

    def log_move(self, cards, source, target, heard=None):
        """With no count that is `heard`, they are shown."""
        for seat in self.seats if cards else []:
            saw = heard is None or seat + 1 in (source, target)
            known = {"count": cards.total(), "cards": listed(cards)} if saw else {"count": heard, "cards": []}
            self.moves[seat].append({"turn": self.turns + 1, "source": source, "target": target, **known})

    def draw(self, seat):
        """The card is the one that the core drew, so long as it was in the stock."""
        after = self.table.steps and Counter(self.table.next.hidden["hands"][seat])
        drawn = after - self.hands[seat] if after else Counter(listed(self.stock)[:1])
        assert drawn.total() == 1 and drawn <= self.stock
        self.log_move(drawn, STOCK, seat + 1, 1)
        self.stock -= drawn
        self.hands[seat] += drawn
        self.announced[seat] = min(self.announced[seat] + 1, self.pack.total())
        self.counts["draws"][seat] += 1

    def clear_pile(self):
        self.log_move(self.pile, PILE, OUT, self.announced_pile)
        self.out += self.pile
        self.known_out = [known + mine for known, mine in zip(self.known_out, self.put_in, strict=True)]
        self.empty_pile()

    def empty_pile(self):
        self.put_in, self.under = [Counter() for _ in self.seats], Counter()
        self.pile_claims, self.announced_pile = Counter(), 0

    def left_of(self, seat, steps=1):
        return (seat + steps) % self.rules.players

    def step(self, by):
        """The nearest rank in play above (1) or below (-1) the last one claimed."""
        ranks = ((self.rank - 2 + by * steps) % 13 + 2 for steps in range(1, 14))
        return next(rank for rank in ranks if rank in self.in_play)

    def allowed_ranks(self):
        rules = self.rules
        if self.turns == 0 and rules.opening_rank != "any":
            return [NAMES[rules.opening_rank]]
        if self.lead or rules.direction == "any":
            return list(self.in_play)
        ranks = {self.step(by) for by in {"up": [1], "down": [-1], "either": [1, -1], "same": []}[rules.direction]}
        if (rules.repeat or rules.direction == "same") and self.rank in self.in_play:
            ranks.add(self.rank)
        if not ranks:
            self.happened.add("the only rank allowed was removed")
            self.lead = True
        return sorted(ranks or self.in_play)

    def honest_play(self, lie):
        hand = self.hands[self.mover]
        rank = max(self.allowed, key=lambda rank: (hand[rank], -rank))
        if count := min(hand[rank], self.max_cards):
            return [rank] * count, rank, count
        if hand[JOKER]:
            return [JOKER], rank, 1
        return None if self.may_pass else lie

    def count_play(self, cards, rank, count):
        hand, lie = self.hands[self.mover], is_lie(cards, rank, count)
        had_choice = self.may_pass or any(hand[rank] for rank in [*self.allowed, JOKER])
        may_turn = self.rules.direction in ("either", "any")
        facts = {
            "plays": True,
            "lies": lie,
            "bluffs": lie and had_choice,
            "multiples": count > 1,
            "detours": may_turn and not self.lead and rank != self.step(1),
            "repeats": self.rules.repeat and not self.lead and rank == self.rank,
            "miscounts": len(cards) != count,
            "joker_plays": JOKER in cards,
        }
        for name, fact in facts.items():
            self.counts[name][self.mover] += fact

    def find_caller(self, cards, rank, count):
        queue = [self.left_of(self.mover, steps) for steps in self.seats[1:]]
        queue = [seat for seat in queue if seat not in self.gone]
        queue = queue[:1] if self.rules.callers == "next" else queue
        queue = [seat for seat in queue if "calling" not in self.barred[seat]]
        while queue:
            drawn = self.table.next.seat
            seat = queue.pop(queue.index(drawn) if self.rules.callers == "random" else 0)
            spotted = self.table.chance(1 - (1 - self.rules.notice) ** abs(len(cards) - count), "spotted_miscount")
            calls = self.ask("doubt", seat, (cards, rank, count), spotted)
            self.counts["chances"][seat] += 1
            self.spotters += [seat] * spotted
            self.declined += [seat + 1] * (not calls)
            if calls:
                self.counts["calls"][seat] += 1
                return seat
        return None

    def show(self, mover, cards, count, lie):
        """Everybody sees how many cards this play had, and whether the hand is empty. Earlier miscounts stay hidden."""
        self.announced_pile += len(cards) - count
        left = max(self.announced[mover] - (len(cards) - count), 0 if lie else 1)
        self.announced[mover] = left if self.hands[mover] else 0
        for seen in self.seen:
            seen[mover] -= Counter(cards)

    def take_pile(self, taker, mover, shown):
        for seat in self.seats:
            known = self.put_in[seat] + Counter(shown if seat != mover else [])
            self.seen[seat][taker] = (self.seen[seat][taker] + known) & self.pack
        said = self.pile_claims - Counter({self.rank: self.count}) + Counter(shown)
        self.rumoured[taker] = (self.rumoured[taker] + said) & self.pack
        self.claimed[taker] -= said.keys()
        self.log_move(self.pile, PILE, taker + 1, self.announced_pile)
        self.hands[taker] += self.pile
        self.announced[taker] = min(self.announced[taker] + self.announced_pile, self.pack.total())
        self.empty_pile()

    def discard_fours(self, taker):
        hand = self.hands[taker]
        complete = [rank for rank in self.in_play if rank != ACE and hand[rank] == self.copies]
        self.log_move(Counter(dict.fromkeys(complete, self.copies)), taker + 1, OUT)
        for rank in complete:
            del hand[rank]
            self.in_play.remove(rank)
            self.announced[taker] = max(self.announced[taker] - self.copies, 1)
        self.counts["fours"][taker] += bool(complete)
        if not hand:
            self.go_out(taker, "fours_finishes")

    def ask(self, decision, seat, play=None, spotted=False):
        pile = self.pile
        still_in = Counter({rank: self.pack[rank] for rank in [*self.in_play, JOKER]})
        assert sum(self.hands, pile + self.stock + self.out) == still_in, "cards are conserved"
        unseen = still_in - self.hands[seat] - self.put_in[seat] - self.known_out[seat]
        players = [self.player(seat, other, unseen) for other in self.seats]
        view = {
            "hand": listed(self.hands[seat]),
            "allowed": self.allowed,
            "may_pass": self.may_pass,
            "is_lead": self.lead,
            "rank": self.rank,
            "count": self.count,
            "is_last_play": not self.hands[self.mover],
            "spotted_miscount": spotted,
            "pile_size": self.announced_pile if self.rules.miscount else pile.total(),
            "my_pile": listed(self.put_in[seat]),
            "pile_claims": listed(self.pile_claims),
            "unseen": listed(unseen),
            "in_play": self.in_play,
            "passes": self.passes,
            "turn": self.turns + 1,
            "me": players[seat],
            "mover": players[self.mover],
            "opponents": players[seat + 1 :] + players[:seat],
            "rules": self.rules_as_told(),
            "stock_size": self.stock.total(),
            "counters": [],
            "players_in": self.players_in,
            "history": self.history[seat],
            "moves": self.moves[seat],
        }
        hidden = {
            "lie": play and is_lie(*play),
            "laid": play and sorted(play[0]),
            "pile": listed(pile),
            "hands": [listed(hand) for hand in self.hands],
        }
        return self.table.ask(decision, seat, view, hidden)

    def player(self, seat, other, unseen):
        size = self.hands[other].total()
        by_hearsay = self.rules.miscount and other != seat and size
        record = ("plays", "passes", "called", "caught", "chances", "calls", "right_calls")
        return {
            "seat": other + 1,
            "hand_size": max(self.announced[other], 1) if by_hearsay else size,
            "seen": listed(self.hands[seat] if other == seat else self.seen[seat][other] & unseen),
            "rumoured": listed(self.rumoured[other]),
            "claimed": sorted(self.claimed[other]),
            **{name: self.counts[name][other] for name in record},
        }

    def rules_as_told(self):
        rules = self.rules
        as_set = ("players", "passing", "miscount", "notice", "call_last_play", "discard_fours", "max_turns")
        return {name: getattr(rules, name) for name in as_set} | {
            "lowest_rank": rules.lowest_rank,
            "pass_draws": self.pass_draws,
            "passes_clear": rules.passing and rules.all_pass == "clear",
            "rule_files": 0,
            "last_left": rules.play_until == "last-left",
            "copies": self.copies,
            "jokers": self.jokers,
            "max_cards": self.max_cards,
            "goes_up": rules.direction in ("up", "either"),
            "goes_down": rules.direction in ("down", "either"),
            "stays": rules.repeat or rules.direction == "same",
            "any_rank": rules.direction == "any",
            "only_next_calls": rules.callers == "next",
            "winner_leads": rules.after_call == "winner-leads",
            "loser_leads": rules.after_call == "loser-leads",
        }
