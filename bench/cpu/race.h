/* Times the contenders on one case, in turns. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "cases.h"
#include "contender.h"

enum { MAX_CONTENDERS = 4 };

typedef struct {
    int count;
    const contender *contenders[MAX_CONTENDERS]; /* defft is first */
    int threads;
    int rounds;
    bool planning; /* time planning in place of running */
    bool explain;
} race_rules;

/* The least seconds for one call of each contender; INFINITY for one that declined. Returns false
 * if defft's result differs from a peer's. */
bool race(const race_rules *rules, const bench_case *c, double *seconds);

#endif
