/* The speed baseline for Cheat: multi-card, four `simple`, opening rank 2.
 * One game at a time, rules and bots hard-wired, no tallies.
 *
 *     cc -O3 -march=native benchmarks/cheat.c -o cheat && ./cheat 1000000
 */
#include "baseline.h"

enum { RANKS = 13, COPIES = 4, CARDS = RANKS * COPIES, MAX_TURNS = 5000 };

typedef uint64_t Cards; /* four bits a rank, holding how many */

static inline Cards one_of(int rank) { return (Cards)1 << 4 * rank; }
static inline int count_of(Cards cards, int rank) { return cards >> 4 * rank & 15; }
static inline int lowest_rank(Cards cards) { return __builtin_ctzll(cards) / 4; }

static inline void deal(Cards hands[SEATS], uint64_t *stream) {
    uint8_t deck[CARDS];
    for (int card = 0; card < CARDS; card++) deck[card] = card / COPIES;
    for (int left = CARDS; left;) {
        uint64_t luck = random_word(stream);
        for (int seat = 0; seat < SEATS; seat++) {
            int drawn = below(&luck, left);
            hands[seat] += one_of(deck[drawn]);
            deck[drawn] = deck[--left];
        }
    }
}

static inline Outcome play(uint64_t *stream) {
    Cards hands[SEATS] = {0}, pile = 0;
    deal(hands, stream);
    for (int turn = 0, rank = 0; turn < MAX_TURNS; turn++, rank = rank + 1 == RANKS ? 0 : rank + 1) {
        int mover = turn % SEATS, held = count_of(hands[mover], rank), claimed = held ? held : 1;
        Cards laid = held ? held * one_of(rank) : one_of(lowest_rank(hands[mover]));
        hands[mover] -= laid;
        pile += laid;
        if (!hands[mover] && held) return (Outcome){mover, turn + 1};

        uint64_t luck = random_word(stream);
        for (int step = 1; step < SEATS; step++) {
            int seat = (mover + step) % SEATS;
            int proven = claimed + count_of(hands[seat], rank) > COPIES;
            if (below(&luck, 10) == 0 || proven || !hands[mover]) {
                hands[held ? seat : mover] += pile;
                pile = 0;
                break;
            }
        }
    }
    return (Outcome){SEATS, MAX_TURNS};
}

int main(int argc, char **argv) { return benchmark(argc, argv, play); }
