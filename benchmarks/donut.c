/* The speed baseline for Dog Hat Donut: number-bluff, four `simple`, three lives, the assumed deck.
 * One game at a time, rules and bots hard-wired, no tallies.
 *
 *     cc -O3 -march=native benchmarks/donut.c -o donut && ./donut 1000000
 */
#include "baseline.h"

enum { CARDS = 12, ALL_CARDS = (1 << CARDS) - 1, LIVES = 3 };

typedef unsigned Set; /* one bit a card, in order of number; a lone card is a set of one */

static uint64_t members[1 << CARDS]; /* each set's cards, four bits apiece: Arm has no "find the nth bit" */

static void list_members(void) {
    for (Set set = 1; set <= ALL_CARDS; set++) members[set] = members[set & (set - 1)] << 4 | __builtin_ctz(set);
}

static inline int size(Set set) { return __builtin_popcount(set); }
static inline int larger(int a, int b) { return a > b ? a : b; }
static inline Set any_of(Set set, uint64_t *luck) { return 1u << (members[set] >> 4 * below(luck, size(set)) & 15); }

static inline int next_living(Set living, int seat) {
    return (seat + 1 + __builtin_ctz((living | living << SEATS) >> (seat + 1))) % SEATS;
}

/* The responder holds a card too, so there is always a false number to claim. */
static inline Set claim_about(Set card, Set undiscarded, uint64_t *luck) {
    Set lie = any_of(undiscarded & ~card, luck);
    return lie ^ ((card ^ lie) & -below(luck, 2)); /* card or lie, with no branch to mispredict */
}

/* Answers are bits: 1, the claim is higher than the card; 2, the same; 4, lower. */
static inline Set right_answer(Set claim, Set card) { return 1u << ((claim <= card) + (claim < card)); }

static inline Set guess(Set claim, Set unseen, uint64_t *luck) {
    int higher = size(unseen & (claim - 1)), same = (unseen & claim) != 0, lower = size(unseen) - higher - same;
    int most = larger(larger(higher, lower), same);
    return any_of((higher == most) | (same == most) << 1 | (lower == most) << 2, luck);
}

static inline Outcome play(uint64_t *stream) {
    Set hands[SEATS], deck = ALL_CARDS, discards = 0, living = (1 << SEATS) - 1;
    int lives[SEATS];
    uint64_t luck = random_word(stream);
    for (int seat = 0; seat < SEATS; seat++) {
        deck ^= hands[seat] = any_of(deck, &luck);
        lives[seat] = LIVES;
    }
    for (int turns = 1, speaker = 0;; turns++, speaker = next_living(living, speaker)) {
        luck = random_word(stream);
        int responder = next_living(living, speaker);
        Set card = hands[speaker], undiscarded = ALL_CARDS ^ discards;
        Set claim = claim_about(card, undiscarded, &luck);
        Set answer = guess(claim, undiscarded ^ hands[responder], &luck);
        int loser = answer == right_answer(claim, card) ? speaker : responder;
        discards |= card;
        if (--lives[loser] == 0) {
            living ^= 1u << loser;
            if (size(living) == 1) return (Outcome){__builtin_ctz(living), turns};
            discards |= hands[loser];
            if (loser == speaker) continue;
        }
        if (!deck) deck = discards, discards = 0;
        deck ^= hands[speaker] = any_of(deck, &luck);
    }
}

int main(int argc, char **argv) {
    list_members();
    return benchmark(argc, argv, play);
}
