/* Plans a pass as a list of launches, each one trip through device memory. */
#ifndef DEFFT_TRIPS_H
#define DEFFT_TRIPS_H

#include "gpu/search.h"

typedef struct {
    bool in_place;           /* the problem's input may be its output */
    bool links_in_workspace; /* allowed only where the batch has been cut to a bounded size */
} trip_rules;

/* The cheapest list, or NULL. The caller frees it. */
launch *plan_trips(search *s, const pass *p, trip_rules rules);

double trips_time(const launch *first);
int64_t trips_workspace(const launch *first);

#endif
