/* The shapes that the benchmark and the tuning tool measure.
 *
 * A case is written TYPE:SHAPE:BATCH[:FLAG...], as in r2c:1080x1920:32 or c2c:8192:8192:cols.
 *   types  c2c r2c c2r (f32), z2z d2z z2d (f64), h2h (f16 storage), i2c (int16 I/Q to f32),
 *          dct2 dct3 (f32)
 *   flags  cols      the batch is the fastest axis (one complex transform axis only)
 *          inplace   the output overwrites the input (complex types only)
 *          each      one call for each member of the batch
 *          replan    every call plans, runs and destroys
 *          upsample  double both sides of one r2c image: R2C, zero padding, C2R */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "defft.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CASE_MAX_RANK = 3, CASE_NAME_BYTES = 96, CASE_LIST_CAPACITY = 4096 };

enum { CASE_COLUMNS = 1, CASE_IN_PLACE = 2, CASE_EACH = 4, CASE_REPLAN = 8, CASE_UPSAMPLE = 16 };

typedef struct {
    char group[24];
    defft_kind kind;
    defft_transform transform; /* along each axis of R2R */
    defft_type in_type;
    defft_type out_type;
    unsigned flags;
    int rank;
    int64_t shape[CASE_MAX_RANK];
    int64_t batch;
} bench_case;

typedef struct {
    int count;
    bench_case cases[CASE_LIST_CAPACITY];
} case_list;

bool case_parse(const char *name, bench_case *c);
void case_name(const bench_case *c, char name[CASE_NAME_BYTES]);

/* The case's transform on the GPU, unscaled. Of the flags, only cols and inplace take part. */
defft_problem case_problem(const bench_case *c);

/* Points in one transform. */
int64_t case_points(const bench_case *c);

/* Real numbers, and bytes, in the whole input and output. */
int64_t case_in_scalars(const bench_case *c);
int64_t case_out_scalars(const bench_case *c);
size_t case_in_bytes(const bench_case *c);
size_t case_out_bytes(const bench_case *c);

/* The largest relative difference between two right results. */
double case_tolerance(const bench_case *c);

/* Appends what `selector` names, or returns false if that is nothing or too much:
 *   a case, or a group of cases.tsv;  listed  all of those groups but dct
 *   fresh-GROUP     `fresh` random shapes with the types and sizes of that group
 *   fresh           the same for every group that has a range of sizes
 *   lengths         200 random lengths up to 20000, complex and real in turn
 *   changing-short  100 random real lengths below 4100, batch 4;  changing-long  below 200000
 * Random cases depend on the group and the seed alone. */
bool case_list_select(case_list *list, const char *selector, uint64_t seed, int fresh);

#ifdef __cplusplus
}
#endif

#endif
