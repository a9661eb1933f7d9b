/* The arguments of any of cuFFT's planning calls, and the problem that they describe. */
#ifndef COMPAT_REQUEST_H
#define COMPAT_REQUEST_H

#include "abi.h"
#include "defft.h"

#include <stdbool.h>

typedef struct {
    bool is_given;
    int64_t values[CUFFT_MAX_RANK];
} extents;

typedef struct {
    extents embed;
    int64_t stride, distance;
} side;

typedef struct {
    bool is_valid;
    defft_kind kind;
    defft_type stored;
} transform_type;

typedef struct {
    int rank;
    extents lengths;
    int64_t batch;
    transform_type type;
    side in, out;
    bool is_patient; /* from the handle's properties */
} request;

/* Both accept NULL and any rank. */
extents extents_of_ints(int rank, const int *values);
extents extents_of_longs(int rank, const long long *values);

transform_type type_of_code(int cufft_type);
transform_type type_of_data(int input_type, int output_type, int execution_type);

cufft_result request_check(const request *r);

/* Of a checked request. */
defft_problem request_problem(const request *r, bool in_place);

#endif
