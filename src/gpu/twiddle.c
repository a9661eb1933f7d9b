#include "gpu/twiddle.h"

#include <math.h>

enum { FULL_TABLE_BYTES = 4096, LONGEST_JOINT_ROW = 512, LONGEST_ROW = 4096 };

static bool loads_all(int radix, int64_t bins, int complex_bytes) {
    return (radix - 1) * bins * complex_bytes <= FULL_TABLE_BYTES;
}

int twiddles_loaded(int radix, int64_t bins, int complex_bytes) {
    return loads_all(radix, bins, complex_bytes) ? radix - 1 : ilogb(radix - 1) + 1;
}

/* Entry `index` of the table of exp(-2 pi i step j / order). */
static cvalue look_up(emitter *e, int64_t step, ir_ref index, int64_t entries, int64_t order) {
    int64_t offset = 0;
    table_key key = {TABLE_TWIDDLES, {order, step, entries}};
    void *row = tables_claim(&e->tables, key, entries * emit_complex_bytes(e), &offset);
    const root_table *roots = row ? tables_roots(&e->tables, order) : NULL;
    for (int64_t j = 0; roots && j < entries; j++)
        tables_set(&e->tables, row, j, root_table_at(roots, step * j % order));
    return emit_table_entry(e, offset, index, ir_bool(e->ir, true));
}

/* With `loads_only` the result is of no use: a product would wait for its factors. */
static cvalue combine(emitter *e, cvalue a, cvalue b, bool loads_only) {
    return loads_only ? a : c_mul(e->ir, a, b);
}

/* For an index below `entries`. */
static cvalue power(emitter *e, int64_t step, ir_ref index, int64_t entries, int64_t order,
                    bool loads_only) {
    if (entries <= LONGEST_ROW)
        return look_up(e, step, index, entries, order);
    int64_t fine = (int64_t)1 << (ilogb((double)entries) / 2 + 1);
    cvalue low = look_up(e, step, ir_rem(e->ir, index, fine), fine, order);
    cvalue high =
        look_up(e, step * fine, ir_div(e->ir, index, fine), (entries - 1) / fine + 1, order);
    return combine(e, low, high, loads_only);
}

static ir_ref clamped(ir_code *ir, ir_ref index, int64_t entries) {
    return ir_max(ir, ir_min(ir, index, ir_int(ir, entries - 1)), ir_int(ir, 0));
}

cvalue emit_root(emitter *e, ir_ref index, int64_t entries, int64_t order) {
    return power(e, 1, clamped(e->ir, index, entries), entries, order, false);
}

static cvalue bin_power(emitter *e, int64_t step, ir_ref bin, int64_t order, bool loads_only) {
    return power(e, step, bin, ir_at(e->ir, bin)->high + 1, order, loads_only);
}

/* Two short rows, each of which neighbouring threads read in order, replace one long one. */
static cvalue twiddle(emitter *e, int t, settled bin, int radix, bool loads_only) {
    int64_t bins = bin.done * bin.inner_values, order = bins * radix;
    if (bin.done == 1 || bin.inner_values == 1 || bins <= LONGEST_JOINT_ROW)
        return bin_power(e, t, ir_add_scaled(e->ir, bin.outer, bin.inner, bin.done), order,
                         loads_only);
    cvalue outer = bin_power(e, t, bin.outer, order, loads_only);
    return combine(e, outer, bin_power(e, t * bin.done, bin.inner, order, loads_only), loads_only);
}

void emit_twiddles(emitter *e, int radix, settled bin, cvalue *w) {
    int64_t bins = bin.done * bin.inner_values;
    bool all = loads_all(radix, bins, emit_complex_bytes(e));
    for (int t = 1; t < radix; t++) {
        int top = 1 << ilogb(t);
        w[t] =
            all || t == top ? twiddle(e, t, bin, radix, false) : c_mul(e->ir, w[top], w[t - top]);
    }
}

void preload_twiddles(emitter *e, int radix, settled bin) {
    for (int t = 1; t < radix; t *= 2)
        twiddle(e, t, bin, radix, true);
}
