/* Prints the codelets of one kernel set: generate REAL_BYTES VECTOR_BYTES LARGEST_RADIX FILE */
#include "base/integer.h"
#include "cpu/kernels/kernels.h"
#include "ir/print_c.h"
#include "math/butterfly.h"
#include "math/roots.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    ir_type type;
    int complex_bytes, point_bytes;
    int largest_radix;
} target;

enum { IN, IN_LEG, OUT, OUT_LEG, TWIDDLES, IN_IM, OUT_RE, OUT_IM };

static const c_names names = {
    .params = (const char *const[]){"in", "in_leg", "out", "out_leg", "twiddle", "in_im", "out_re",
                                    "out_im"},
    .load = {[IR_GLOBAL] = "READ_ARRAY", [IR_TABLE] = "READ_TABLE", [IR_SHARED] = "READ_TILE"},
    .store = {[IR_GLOBAL] = "WRITE_ARRAY", [IR_SHARED] = "WRITE_TILE"}};

static const char preamble[] =
    "#include \"cpu/kernels/vector.h\"\n"
    "#define READ_ARRAY(at) read_array((const char *)(at), lanes)\n"
    "#define READ_TABLE(at) load_broadcast((const char *)(at))\n"
    "#define READ_TILE(at) load_point((const char *)(at))\n"
    "#define WRITE_ARRAY(at, ...) write_array((char *)(at), lanes, __VA_ARGS__)\n"
    "#define WRITE_TILE(at, ...) store_point((char *)(at), __VA_ARGS__)\n";

static bool is_first(int form) { return !(form & CODELET_TWIDDLED); }

/* Larger radices than these would spill too many registers to repay their build time. */
static bool has_codelets(const target *t, int radix) {
    if (smallest_prime_factor(radix) == radix)
        return radix <= MAX_CODELET_PRIME;
    return radix <= t->largest_radix &&
           (radix <= 16 || radix == 20 || radix == 24 || radix == 25 || radix == 32);
}

static ir_access access_to(const target *t, ir_space space) {
    return (ir_access){
        .space = space, .stored = t->type == IR_F32 ? DEFFT_F32 : DEFFT_F64, .parts = 2};
}

static cvalue read_point(ir_code *ir, const target *t, ir_space space, ir_ref address) {
    ir_ref parts[2];
    ir_load(ir, access_to(t, space), t->type, address, ir_bool(ir, true), parts);
    return (cvalue){parts[0], parts[1]};
}

static ir_ref leg_address(ir_code *ir, int base, int leg, int index) {
    const int64_t limit = (int64_t)1 << 53;
    return ir_add_scaled(ir, ir_pointer_param(ir, base), ir_int_param(ir, leg, -limit, limit),
                         index);
}

static ir_ref scale_by(ir_code *ir, const target *t, ir_ref value, int param) {
    return ir_fmul(ir, value, ir_convert(ir, t->type, ir_real_param(ir, param)));
}

static cvalue read_input(ir_code *ir, const target *t, int form, int index) {
    bool from_array = form & CODELET_FROM_ARRAY;
    cvalue x =
        read_point(ir, t, from_array ? IR_GLOBAL : IR_SHARED, leg_address(ir, IN, IN_LEG, index));
    if (from_array)
        x.im = scale_by(ir, t, x.im, IN_IM);
    if (is_first(form) || index == 0)
        return x;
    ir_ref twiddle = ir_offset(ir, ir_pointer_param(ir, TWIDDLES), (index - 1) * t->complex_bytes);
    return c_mul(ir, x, read_point(ir, t, IR_TABLE, twiddle));
}

static void write_output(ir_code *ir, const target *t, int form, int index, cvalue x) {
    bool to_array = form & CODELET_TO_ARRAY;
    if (to_array)
        x = (cvalue){scale_by(ir, t, x.re, OUT_RE), scale_by(ir, t, x.im, OUT_IM)};
    ir_ref address = is_first(form) && !to_array
                         ? ir_offset(ir, ir_pointer_param(ir, OUT), index * t->point_bytes)
                         : leg_address(ir, OUT, OUT_LEG, index);
    ir_store(ir, access_to(t, to_array ? IR_GLOBAL : IR_SHARED), address, ir_bool(ir, true),
             (ir_ref[]){x.re, x.im});
}

static void print_butterfly(const target *t, int radix, int form, text *out) {
    ir_code ir = {0};
    cvalue x[MAX_RADIX];
    for (int i = 0; i < radix; i++)
        x[i] = read_input(&ir, t, form, i);
    ir_ref inputs_end = ir.count;
    butterfly(&ir, radix, -1, x);
    for (int i = 0; i < radix; i++)
        write_output(&ir, t, form, i, x[i]);
    if (ir_finish(&ir))
        c_print(&ir, inputs_end, &names, out);
    else
        out->failed = true;
    ir_free(&ir);
}

static void print_codelet(const target *t, int radix, int form, text *out) {
    text_add(out,
             "static void radix%d_form%d(const char *in, char *out, const codelet_loop *loop,\n"
             "    int64_t count, const void *twiddles, const edge_factors *factors) {\n"
             "const char *twiddle = twiddles;\n"
             "const real in_im = factors->in_im;\n"
             "const real out_re = factors->out_re, out_im = factors->out_im;\n"
             "const int64_t in_leg = loop->in_leg, in_step = %s;\n"
             "const int64_t out_leg = loop->out_leg, out_step = loop->out_step;\n"
             "const int64_t lanes = loop->lanes;\n"
             "do {\n",
             radix, form, is_first(form) ? "loop->in_step" : "POINT_BYTES");
    print_butterfly(t, radix, form, out);
    text_add(out, "in += in_step, out += out_step, twiddle += %d;\n} while (--count);\n}\n",
             is_first(form) ? 0 : (radix - 1) * t->complex_bytes);
}

static void print_set(const target *t, text *out) {
    text_add(out, "%s", preamble);
    for (int radix = 2; radix <= MAX_RADIX; radix++)
        for (int form = 0; form < CODELET_FORMS && has_codelets(t, radix); form++)
            print_codelet(t, radix, form, out);
    text_add(out, "const codelet_table CODELET_TABLE = {{\n");
    for (int radix = 2; radix <= MAX_RADIX; radix++)
        for (int form = 0; form < CODELET_FORMS && has_codelets(t, radix); form++)
            text_add(out, "[%d][%d] = radix%d_form%d,\n", radix, form, radix, form);
    text_add(out, "}};\n");
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: %s REAL_BYTES VECTOR_BYTES LARGEST_RADIX FILE\n", argv[0]);
        return 2;
    }
    int real_bytes = atoi(argv[1]);
    target t = {real_bytes == 4 ? IR_F32 : IR_F64, 2 * real_bytes, 2 * atoi(argv[2]),
                atoi(argv[3])};
    text code = {0};
    print_set(&t, &code);
    FILE *file = code.failed ? NULL : fopen(argv[4], "w");
    bool written = file && fputs(code.chars, file) >= 0;
    free(code.chars);
    if ((file && fclose(file)) || !written) {
        fprintf(stderr, "%s: cannot generate %s\n", argv[0], argv[4]);
        return 1;
    }
    return 0;
}
