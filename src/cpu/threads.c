#include "cpu/threads.h"

#include "base/integer.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

/* A forked child would wait forever for the team that the forking thread had. Dismissing the team
 * first lets parent and child each start a new one. */
static void dismiss_team(void) { omp_pause_resource_all(omp_pause_soft); }

__attribute__((constructor)) static void prepare_for_fork(void) {
    pthread_atfork(dismiss_team, NULL, NULL);
}

/* The runtime ends the process if it cannot start a thread, so absurd requests are cut down. */
int usable_threads(int requested) {
    enum { ALWAYS_ALLOWED = 64 };
    const int wanted = requested ? requested : omp_get_max_threads();
    return wanted <= ALWAYS_ALLOWED
               ? wanted
               : (int)min64(wanted, max64(ALWAYS_ALLOWED, omp_get_num_procs()));
}

void share_among_threads(int threads, int64_t count, range_work *work, const void *context) {
    enum { RANGES_A_THREAD = 8 };
    const int64_t size = ceil_div(count, (int64_t)threads * RANGES_A_THREAD);
    _Atomic int64_t next = 0;
#pragma omp parallel num_threads(threads)
    for (int64_t begin; (begin = atomic_fetch_add(&next, size)) < count;)
        work(context, omp_get_thread_num(), begin, min64(begin + size, count));
}
