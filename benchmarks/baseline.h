/* What the C baselines share: the random numbers, the command line and the line that they print. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SEATS = 4 };

typedef struct {
    int winner; /* from 0; SEATS if the game is unfinished */
    int turns;
} Outcome;

/* SplitMix64. */
static inline uint64_t random_word(uint64_t *stream) {
    uint64_t word = *stream += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

/* An even choice from 0 to n - 1. The unspent bits stay in `luck`, so one word serves several small choices. */
static inline int below(uint64_t *luck, unsigned n) {
    __uint128_t product = (__uint128_t)*luck * n;
    *luck = (uint64_t)product;
    return (int)(product >> 64);
}

static inline int benchmark(int argc, char **argv, Outcome play(uint64_t *stream)) {
    char *rest = "";
    long long games = argc > 1 ? strtoll(argv[1], &rest, 10) : 1000000, turns = 0, wins[SEATS + 1] = {0};
    if (argc > 2 || *rest || games < 1) {
        fprintf(stderr, "usage: %s [number of games, in digits]\n", argv[0]);
        return 2;
    }
    uint64_t stream = 1;
    clock_t start = clock();
    for (long long game = 0; game < games; game++) {
        Outcome outcome = play(&stream);
        wins[outcome.winner]++;
        turns += outcome.turns;
    }
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("{\"games\": %lld, \"turns\": %lld, \"seconds\": %.6f, \"wins\": [%lld, %lld, %lld, %lld]}\n", games, turns,
           seconds, wins[0], wins[1], wins[2], wins[3]);
    return 0;
}
