/* The promising ways to split a tile's active dimensions into stages. */
#ifndef DEFFT_SHAPES_H
#define DEFFT_SHAPES_H

#include "gpu/tile.h"

enum { MAX_SHAPES = 24 };

typedef struct {
    int count;
    shape shapes[MAX_SHAPES];
} shape_list;

/* Start from NULL. Remembers the lists of one planning call. */
typedef struct shape_memo shape_memo;

/* NULL if memory ran out. */
const shape_list *shapes_for(shape_memo **memo, const pass *p);
void shape_memo_free(shape_memo *memo);

/* The largest prime that gets a butterfly of its own. */
int largest_direct_prime(defft_type precision);

/* About how many instructions each point of a line of n costs in a tile; infinite if n has a
 * larger prime. */
double line_cost(int64_t n, defft_type precision);

#endif
