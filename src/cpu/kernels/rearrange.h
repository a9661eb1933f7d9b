/* Kernels that reorder real numbers for DCTs and DSTs. A part of kernels.c. */
#ifndef DEFFT_REARRANGE_H
#define DEFFT_REARRANGE_H

#include "cpu/kernels/vector.h"

static void move_vectors(const char *in, char *out, const real_move *move) {
    const real_move m = *move;
    const vector *from = (const vector *)in + m.from;
    vector *to = (vector *)out + m.to;
    for (int64_t i = 0; i < m.count; i++)
        to[i * m.to_step] = m.factor == 0 ? splat(0) : from[i * m.from_step] * (real)m.factor;
    for (int64_t i = 0; i < m.count && m.partner_factor != 0; i++)
        to[2 * i + 1] = ((const vector *)in)[m.partner - i * m.from_step] * (real)m.partner_factor;
}

/* With constant steps, the compiler makes this vector code. */
INLINE void move_in_steps(const real *restrict from, int64_t from_step, real *restrict to,
                          int64_t to_step, const real_move *move) {
    const int64_t count = move->count;
    const real factor = (real)move->factor;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        to[i * to_step] = from[i * from_step] * factor;
}

/* The same move, made in the opposite order. */
INLINE real_move backwards(real_move m) {
    m = part_of_move(m, m.count - 1, 2 * m.count - 1);
    m.from_step = -m.from_step;
    m.to_step = -m.to_step;
    return m;
}

INLINE void move_pairs(const real *restrict from, int64_t step, const real *restrict partner,
                       real *restrict to, const real_move *move) {
    const int64_t count = move->count;
    const real factor = (real)move->factor, partner_factor = (real)move->partner_factor;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        to[2 * i] = from[i * step] * factor;
        to[2 * i + 1] = partner[-i * step] * partner_factor;
    }
}

static void move_reals(const char *in, char *out, const real_move *move) {
    if (move->count == 0)
        return;
    /* Compilers can run backwards in steps of one, but no longer ones. */
    const real_move m = move->from_step < -1 || move->to_step < -1 ? backwards(*move) : *move;
    const real *from = (const real *)in + m.from;
    real *to = (real *)out + m.to;
#define TRY_STEPS(in_step, out_step)                                                               \
    if (m.from_step == (in_step) && m.to_step == (out_step)) {                                     \
        move_in_steps(from, in_step, to, out_step, &m);                                            \
        return;                                                                                    \
    }
    TRY_STEPS(1, 1)
    TRY_STEPS(-1, 1)
    TRY_STEPS(2, 1)
    TRY_STEPS(2, -1)
    TRY_STEPS(4, 1)
    TRY_STEPS(4, -1)
    if (m.partner_factor != 0 && m.from_step == 1)
        move_pairs(from, 1, (const real *)in + m.partner, to, &m);
    else if (m.partner_factor != 0)
        move_pairs(from, -1, (const real *)in + m.partner, to, &m);
    else if (m.factor == 0)
        memset(to, 0, (size_t)m.count * sizeof *to);
    else
        move_in_steps(from, m.from_step, to, m.to_step, &m);
}

#endif
