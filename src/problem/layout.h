/* What the files of this folder share about layouts. */
#ifndef DEFFT_LAYOUT_H
#define DEFFT_LAYOUT_H

#include "base/sized.h"
#include "math/trig.h"
#include "problem/problem.h"

#define PROBLEM_LEAST_SIZE SIZE_THROUGH(defft_problem, scale)

static inline defft_transform usual_transform(defft_kind kind) {
    return kind == DEFFT_R2R ? DEFFT_DCT2 : DEFFT_FOURIER;
}

/* What an axis of an R2R runs, with the direction resolved. */
static inline trig_kind trig_of(const defft_problem *described, const defft_axis *axis) {
    trig_kind kind = (trig_kind)(TRIG_DCT1 + axis->transform - DEFFT_DCT1);
    return described->direction == DEFFT_INVERSE ? trig_inverse(kind) : kind;
}

static inline bool is_orthogonal(const defft_problem *described) {
    if (described->orthogonalize == DEFFT_ORTHOGONALIZE_BY_NORM)
        return described->norm == DEFFT_NORM_ORTHO;
    return described->orthogonalize == DEFFT_ORTHOGONALIZE_YES;
}

/* The index of the real axis, or -1. */
int real_axis(const defft_problem *described);

/* Gives every axis its row-major strides. In place, the real side is padded to fit the other. */
void pack_strides(defft_problem *described);

/* Refuses a field that is outside the range of its type. */
defft_status check_fields(const defft_problem *described);

/* Refuses that, and any description that makes no sense or is past a limit. */
defft_status check_description(const defft_problem *described);

/* Refuses an output that overlaps itself, and a layout that cannot work in place. */
defft_status check_overlap(const problem *p);

#endif
