"""Dog Hat Donut, one game at a time, with sets. Seats count from 0, a card is its number, a claim (style, words)."""

from collections import Counter, defaultdict

STYLES = ("number", "clothing", "animal")


def says(face, style):
    """The true claim about a card, if there is one."""
    words = {
        "number": str(face.number),
        "clothing": face.clothing,
        "animal": face.animal,
        "donut": "donut" if face.donut else "nothing",
    }[style]
    return (style, words) if words else None


def all_claims(faces, style):
    fixed = {"clothing": ["glasses", "hat", "bowtie"], "donut": ["nothing", "donut"]}
    return [(style, words) for words in fixed[style]] if style in fixed else [says(face, style) for face in faces]


def answers_to(style):
    return ["higher", "lower", "same"] if style == "number" else ["true", "lie"]


def right_answer(claim, face):
    style, words = claim
    if style == "number":
        return "higher" if int(words) > face.number else "lower" if int(words) < face.number else "same"
    return "true" if claim == says(face, style) else "lie"


class GameOver(Exception):
    pass


class Donut:
    def __init__(self, rules, table, barred):
        self.rules, self.table, self.barred = rules, table, barred
        self.seats = range(rules.players)
        self.faces = {face.number: face for face in rules.faces}
        self.lives = [rules.lives] * rules.players if isinstance(rules.lives, int) else list(rules.lives)
        self.stock, self.discards, self.cards = set(self.faces), set(), {}
        self.remembered = {}  # of each card's latest discard, by each seat for which the transcript has shown it
        self.out = []
        self.speaker = self.turns = self.style_changes = 0
        self.last_turn, self.winner = None, None
        self.counts = defaultdict(Counter)
        self.leaders = []  # after each turn
        self.happened = set()
        self.history = []  # each turn, and what each seat remembers of its discards

    def play(self):
        for seat in self.seats:
            self.draw(seat)
        while self.winner is None:
            try:
                self.take_turn()
            except GameOver:
                self.leaders.append(self.winner)
            else:
                most = max(self.lives)
                self.leaders.append(self.lives.index(most) if self.lives.count(most) == 1 else None)
            self.table.end_turn()
            self.turns += 1
            if self.winner is None:
                self.pass_the_turn()

    @property
    def places(self):
        out = {seat: self.rules.players - order for order, seat in enumerate(self.out)}
        return [1 if seat == self.winner else out.get(seat, 2) for seat in self.seats]

    def clockwise_from(self, seat):
        """The other living players."""
        return [other for other in [*self.seats[seat + 1 :], *self.seats[:seat]] if self.lives[other]]

    def take_turn(self):
        rules, speaker = self.rules, self.speaker
        self.neighbour, *others = self.clockwise_from(speaker)
        self.style = STYLES[self.style_changes % 3] if rules.style == "alternating" else rules.style
        self.claim, self.responses, self.shown = None, {}, self.cards[speaker]
        self.declined, self.challenger, self.losers, self.discarded = [], 0, set(), {}
        if self.out:
            self.counts["idle"][self.out[0]] += 1
        if rules.donut_round and self.lives[speaker] == 1 and (rules.donut_when == "always" or not others):
            declared = self.ask("declare", speaker)
            self.counts["donuts" if declared else "declined"][speaker] += 1
            self.style = "donut" if declared else self.style

        self.claim = self.ask("claim", speaker)
        if "lying" in self.barred[speaker]:
            self.claim = says(self.faces[self.shown], self.style) or self.claim
        self.respond("guess", self.neighbour)
        if self.style != "donut":
            self.invite(others)
        self.show_card()
        if rules.animal_activity and self.lives[speaker] and self.counts["claims"][speaker] > 1:
            self.make_sound()

    def respond(self, decision, seat):
        answer, trusting = self.ask(decision, seat), "same" if self.style == "number" else "true"
        self.responses[seat] = trusting if "calling" in self.barred[seat] else answer

    def invite(self, others):
        for seat in others if self.rules.open_season else []:
            if "calling" not in self.barred[seat]:
                self.counts["join_chances"][seat] += 1
                if self.ask("join", seat):
                    self.counts["joins"][seat] += 1
                    self.respond("guess", seat)
                else:
                    self.declined.append(seat + 1)
        if self.rules.judge and self.out:
            judge = self.out[0 if self.rules.judge_is == "first" else -1]
            self.counts["judgements"][judge] += 1
            self.respond("judge", judge)

    def show_card(self):
        speaker, truth = self.speaker, right_answer(self.claim, self.faces[self.shown])
        right = list(self.responses.values()).count(truth)
        guessers = [seat for seat in self.clockwise_from(speaker) if seat in self.responses]
        lied = truth not in ("same", "true")
        self.discard(speaker)
        self.counts["claims"][speaker] += 1
        self.counts["lies"][speaker] += lied
        self.counts["caught"][speaker] += lied and right > 0
        for seat in guessers:
            self.counts["guesses"][seat] += 1
            self.counts["doubts"][seat] += self.responses[seat] not in ("same", "true")
            self.counts["right_guesses"][seat] += self.responses[seat] == truth

        if self.style == "donut":
            if not right:
                self.win(speaker, "donut_wins")
            self.lose(speaker, "lost_donut")
            return
        for seat in guessers:
            if self.responses[seat] != truth:
                self.lose(seat, "lost_guessing")
        for _ in range(min(right, self.lives[speaker], right if self.rules.speaker_loses == "each" else 1)):
            self.lose(speaker, "lost_speaking")

    def make_sound(self):
        speaker, rules = self.speaker, self.rules
        self.counts["sounds"][speaker] += 1
        if self.table.possible(rules.forget, self.table.turn_is_over):
            self.lose(speaker, "lost_forgetting")
            return
        wrong = self.table.possible(rules.misremember, self.table.next.hidden["sound_wrong"])
        for seat in self.clockwise_from(speaker):
            seems_wrong = self.table.chance(1 - rules.misremember if wrong else rules.misremember, "sound_seems_wrong")
            if self.ask("challenge", seat, wrong, seems_wrong):
                self.challenger = seat + 1
                self.lose(*((speaker, "lost_sound") if wrong else (seat, "lost_challenge")))
                return

    def lose(self, seat, cause):
        self.lives[seat] -= 1
        self.losers.add(seat + 1)
        self.counts[cause][seat] += 1
        if not self.lives[seat]:
            self.out.append(seat)
            if seat in self.cards:
                self.discard(seat)
            if len(living := self.clockwise_from(seat)) == 1:
                self.win(living[0], "last_standing")

    def win(self, seat, how):
        self.winner = seat
        self.counts[how][seat] += 1
        self.counts["declined_won"][seat] = self.counts["declined"][seat]
        raise GameOver

    def discard(self, seat):
        card = self.cards.pop(seat)
        self.discards.add(card)
        self.discarded[card] = self.remembered[card] = {}

    def draw(self, seat):
        if not self.stock:
            self.happened.add("reshuffle")
            self.stock, self.discards = self.discards, set()
        self.cards[seat] = self.table.next.held[seat]
        self.stock.remove(self.cards[seat])

    def pass_the_turn(self):
        speaker = self.speaker
        self.last_turn = {
            "speaker": speaker + 1,
            "claim": self.claim,
            "card": self.shown,
            "guesser": self.neighbour + 1,
            "guess": self.responses[self.neighbour],
            "responses": self.responses,
        }
        more = {"turn": self.turns, "declined": sorted(self.declined), "challenger": self.challenger}
        more |= {"losers": sorted(self.losers), "lives": [*self.lives, 0, 0, 0, 0][:6]}
        self.history.append((self.last_turn | more, self.discarded))
        if self.lives[speaker]:
            self.draw(speaker)
        queue = [*self.clockwise_from(speaker), speaker]
        self.speaker = queue[0] if self.rules.next_speaker == "left" else max(queue, key=self.lives.__getitem__)
        self.style_changes += self.rules.alternate_every == "turn" or self.speaker <= speaker
        if self.speaker == speaker:
            self.happened.add("spoke twice running")

    def recalls(self, seat, card, told):
        """Chance decides once for each player and discard."""
        return self.remembered[card].setdefault(seat, self.table.possible(self.rules.recall, told))

    def history_for(self, seat, told):
        for (turn, discarded), as_told in zip(self.history, told, strict=True):
            for card, by_seat in discarded.items():
                by_seat.setdefault(seat, self.table.possible(self.rules.recall, card in as_told["discards"]))
            kept = sorted(card for card, by_seat in discarded.items() if by_seat[seat])
            yield turn | {"discards": kept, "card": turn["card"] if turn["card"] in kept else None}

    def ask(self, decision, seat, wrong=None, seems_wrong=False):
        assert sorted([*self.stock, *self.discards, *self.cards.values()]) == list(self.faces), "cards are conserved"
        told, card = self.table.next.view, self.cards.get(seat)
        discards = {gone for gone in self.discards if self.recalls(seat, gone, gone in told["discards"])}
        last = self.last_turn or dict.fromkeys(["claim", "card", "guess"]) | {
            "speaker": 0,
            "guesser": 0,
            "responses": {},
        }
        if self.last_turn and not self.recalls(seat, last["card"], told["last_turn"]["card"] is not None):
            last = last | {"card": None}
        claims = all_claims(self.faces.values(), self.style)
        truth = None if card is None else says(self.faces[card], self.style)
        players = [self.player(other) for other in self.seats]
        view = {
            "card": card,
            "style": self.style,
            "claims": claims,
            "truth": truth or claims[0],
            "can_tell_truth": truth is not None,
            "lies": [claim for claim in claims if claim != truth],
            "claim": self.claim,
            "responses": self.responses if self.rules.responses == "in-turn" or decision == "challenge" else {},
            "sound_seems_wrong": seems_wrong,
            "deck": list(self.faces),
            "discards": sorted(discards),
            "unseen": sorted(self.faces.keys() - discards - {card}),
            "seen": [],
            "living": len(self.seats) - len(self.out),
            "turn": self.turns + 1,
            "last_turn": last,
            "me": players[seat],
            "speaker": players[self.speaker],
            "neighbour": players[self.neighbour],
            "opponents": players[seat + 1 :] + players[:seat],
            "rules": self.rules_as_told(),
            "counters": [],
            "history": list(self.history_for(seat, told["history"])),
        }
        responding = decision in ("guess", "join", "judge")
        hidden = {
            "lie": self.claim != says(self.faces[self.shown], self.style) if responding else None,
            "speakers_card": self.shown,
            "sound_wrong": wrong,
        }
        assert self.table.next.held == [self.cards.get(other) for other in self.seats] or decision == "challenge"
        return self.table.ask(decision, seat, view, hidden)

    def player(self, seat):
        record = ("claims", "lies", "caught", "guesses", "doubts", "right_guesses")
        return {"seat": seat + 1, "lives": self.lives[seat], **{name: self.counts[name][seat] for name in record}}

    def rules_as_told(self):
        rules = self.rules
        as_set = (
            "players",
            "recall",
            "donut_round",
            "open_season",
            "judge",
            "animal_activity",
            "forget",
            "misremember",
        )
        return {name: getattr(rules, name) for name in as_set} | {
            "rule_files": 0,
            "shows_cards": False,
            "alternating": rules.style == "alternating",
            "most_lives_speaks": rules.next_speaker == "most-lives",
            "donut_last_two": rules.donut_when == "last-two",
            "simultaneous": rules.responses == "simultaneous",
            "speaker_loses_each": rules.speaker_loses == "each",
        }
