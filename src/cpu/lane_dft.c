#include "cpu/lane_dft.h"

#include "base/integer.h"
#include "cpu/estimate.h"

#include <inttypes.h>
#include <string.h>

static int64_t point_bytes(const lane_dft *dft) { return 2 * dft->kernels->vector_bytes; }

static void run_convolution(const lane_dft *dft, const lane_port *in, const lane_port *out,
                            char *work, const step_call *call) {
    const kernel_set *k = dft->kernels;
    const prime_tables *tables = dft->prime;
    const int64_t n = dft->n, padded = dft->inner->n, point = point_bytes(dft);
    const lane_port buffer = {work, point, 0};
    char *total = work + padded * point, *inner_work = total + point;
    if (tables->chirp) {
        k->multiply_points(in->at, in->stride, work, point, tables->chirp, n);
        memset(work + n * point, 0, (size_t)((padded - n) * point));
    } else {
        k->gather_points(in->at, in->stride, work, tables->powers, padded);
    }
    lane_dft_run(dft->inner, &buffer, &buffer, inner_work, call);
    if (!tables->chirp)
        k->add_point(in->at, work, total);
    k->multiply_points(work, point, work, point, tables->spectrum, padded);
    if (!tables->chirp)
        k->add_point(in->at, work, work);
    lane_dft_run(dft->inner, &buffer, &buffer, inner_work, call);
    if (tables->chirp) {
        k->multiply_points(work, point, out->at, out->stride, tables->chirp, n);
    } else {
        k->scatter_points(work, out->at, out->stride, tables->powers, padded);
        memcpy(out->at, total, (size_t)point);
    }
}

/* With a lookahead, a stage runs in slices, between which the prefetches go. */
static int64_t butterflies_a_slice(const step_call *call, int radix, int64_t count) {
    enum { SLICE_POINTS = 32 };
    return call->ahead ? SLICE_POINTS / radix + 1 : count;
}

static void run_first_stage(const lane_dft *dft, const lane_port *in, char *work,
                            const step_call *call) {
    const int radix = dft->inner->radix;
    const int64_t slice = butterflies_a_slice(call, radix, dft->radix);
    codelet_loop loop = {.in_leg = in->stride * dft->radix,
                         .in_step = in->stride,
                         .out_step = dft->pitch,
                         .lanes = in->array_lanes};
    for (int64_t i = 0; i < dft->radix; i += slice) {
        const int64_t count = min64(slice, dft->radix - i);
        lookahead_tick(call->ahead, count * radix);
        dft->inner->forms[in->array_lanes ? CODELET_FROM_ARRAY : 0](
            in->at + i * in->stride, work + i * dft->pitch, &loop, count, NULL, call->factors);
    }
}

static void run_last_stage(const lane_dft *dft, const char *work, const lane_port *out,
                           int64_t total, const step_call *call) {
    const int64_t slice = butterflies_a_slice(call, dft->radix, total);
    const int64_t twiddle_bytes = (dft->radix - 1) * dft->kernels->complex_bytes;
    codelet_loop loop = {.in_leg = dft->pitch,
                         .out_leg = out->stride * dft->inner->n,
                         .out_step = out->stride,
                         .lanes = out->array_lanes};
    for (int64_t k = 0; k < total; k += slice) {
        const int64_t count = min64(slice, total - k);
        lookahead_tick(call->ahead, count * dft->radix);
        dft->forms[CODELET_TWIDDLED + (out->array_lanes ? CODELET_TO_ARRAY : 0)](
            work + k * point_bytes(dft), out->at + k * out->stride, &loop, count,
            dft->twiddles + k * twiddle_bytes, call->factors);
    }
}

static void run_stages(const lane_dft *dft, const lane_port *in, const lane_port *out, char *work,
                       const step_call *call) {
    if (!dft->inner->inner) {
        run_first_stage(dft, in, work, call);
    } else {
        lane_port from = {in->at, in->stride * dft->radix, in->array_lanes};
        lane_port to = {work, point_bytes(dft), 0};
        for (int i = 0; i < dft->radix; i++, from.at += in->stride, to.at += dft->pitch)
            lane_dft_run(dft->inner, &from, &to, work + dft->radix * dft->pitch, call);
    }
    run_last_stage(dft, work, out, dft->inner->n, call);
}

static void run_only_stage(const lane_dft *dft, const lane_port *in, const lane_port *out,
                           const step_call *call) {
    const codelet_loop loop = {.in_leg = in->stride,
                               .out_leg = out->stride,
                               .lanes = max64(in->array_lanes, out->array_lanes)};
    const int form =
        (in->array_lanes ? CODELET_FROM_ARRAY : 0) + (out->array_lanes ? CODELET_TO_ARRAY : 0);
    lookahead_tick(call->ahead, dft->n);
    dft->forms[form](in->at, out->at, &loop, 1, NULL, call->factors);
}

void lane_dft_run(const lane_dft *dft, const lane_port *in, const lane_port *out, char *work,
                  const step_call *call) {
    if (dft->inner && dft->radix)
        run_stages(dft, in, out, work, call);
    else if (dft->inner)
        run_convolution(dft, in, out, work, call);
    else if (!dft->radix)
        memmove(out->at, in->at, (size_t)point_bytes(dft));
    else
        run_only_stage(dft, in, out, call);
}

/* Neighbouring subsequences are transformed as one complex one; the last pairs with leftovers. */
static void run_real_pairs(const lane_dft *dft, char *tile, char *work, const step_call *call) {
    const int64_t vector = dft->kernels->vector_bytes;
    memset(tile + dft->n * vector, 0, (size_t)vector);
    for (int i = 0; i < dft->radix; i += 2) {
        const lane_port from = {tile + i * vector, dft->radix * vector, 0};
        const lane_port to = {work + i * dft->pitch, point_bytes(dft), 0};
        lane_dft_run(dft->inner, &from, &to, work + dft->radix * dft->pitch, call);
        dft->kernels->separate_spectra(to.at, i + 1 < dft->radix ? to.at + dft->pitch : NULL,
                                       dft->inner->n);
    }
}

void lane_real_dft_run(const lane_dft *dft, char *tile, char *work, const step_call *call) {
    const int64_t point = point_bytes(dft);
    const lane_port port = {tile, point, 0};
    if (!dft->inner || !dft->radix) {
        dft->kernels->widen_reals(tile, dft->n);
        lane_dft_run(dft, &port, &port, work, call);
        return;
    }
    const int64_t m = dft->inner->n;
    run_real_pairs(dft, tile, work, call);
    /* Half of the last butterflies give every bin or its mirror image. */
    run_last_stage(dft, work, &port, m / 2 + 1, call);
    for (int64_t k = m / 2 + 1; k <= dft->n / 2; k += m)
        dft->kernels->reflect_points(tile + (dft->n - k) * point, tile + k * point, m / 2);
}

static const void *stage_twiddles(plan_builder *b, int64_t n, int radix) {
    if (b->measuring)
        return NULL;
    void *table = builder_table(b, n / radix * (radix - 1));
    const fast_roots *roots = builder_roots(b, n);
    for (int64_t k = 0, index = 0; k < n / radix; k++)
        for (int leg = 1; leg < radix; leg++)
            table_set(b, table, index++, fast_root(roots, k * leg));
    return table;
}

static void plan_stages(plan_builder *b, lane_dft *dft) {
    dft->radix = choose_radix(dft->kernels, dft->n);
    dft->forms = dft->kernels->codelets->forms[dft->radix];

    dft->reads_arrays = dft->writes_arrays = true;
    if (dft->n == dft->radix)
        return;
    dft->twiddles = stage_twiddles(b, dft->n, dft->radix);
    dft->inner = plan_lane_dft(b, dft->kernels, dft->n / dft->radix);
    dft->reads_arrays = dft->inner->reads_arrays;
    /* An odd count of points keeps the legs of a butterfly in different cache sets. */
    dft->pitch = (dft->inner->n | 1) * point_bytes(dft);
    dft->work_bytes = dft->radix * dft->pitch + dft->inner->work_bytes;
}

static void plan_convolution(plan_builder *b, lane_dft *dft) {
    const int64_t padded = choose_tile_convolution(dft->kernels, dft->n);
    dft->inner = plan_lane_dft(b, dft->kernels, padded);
    dft->prime = plan_prime_tables(b, dft->n, padded);
    dft->work_bytes = (padded + 1) * point_bytes(dft) + dft->inner->work_bytes;
}

const lane_dft *plan_lane_dft(plan_builder *b, const kernel_set *kernels, int64_t n) {
    const void **known = builder_memo(b, MEMO_LANE_DFT, n, kernels->lanes);
    if (!*known) {
        lane_dft dft = {.kernels = kernels, .n = n};
        if (rough_part(n) < n)
            plan_stages(b, &dft);
        else if (n > 1)
            plan_convolution(b, &dft);
        *known = KEEP(b, dft);
    }
    return *known;
}

void lane_dft_describe(const lane_dft *dft, text *out) {
    if (dft->inner && !dft->radix) {
        text_add(out, "%" PRId64 " (%s, by ", dft->n, prime_algorithm(dft->n, dft->inner->n));
        lane_dft_describe(dft->inner, out);
        text_add(out, ")");
    } else if (dft->inner) {
        lane_dft_describe(dft->inner, out);
        text_add(out, " x %d", dft->radix);
    } else {
        text_add(out, "%" PRId64, dft->n);
    }
}
