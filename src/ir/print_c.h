/* Prints straight-line IR as C statements on vectors: each floating-point value is a `vector`,
 * whose lanes run the same code on different data, and each integer is an `intptr_t`.
 *
 * The surrounding code defines `vector`, `splat(number)`, a struct `point` of the vectors `re` and
 * `im`, and the functions named below. */
#ifndef DEFFT_PRINT_C_H
#define DEFFT_PRINT_C_H

#include "base/text.h"
#include "ir/ir.h"

typedef struct {
    const char *const *params; /* the expression for each parameter */
    /* By address space: `point load(intptr_t address)` and `store(intptr_t address, point)`. */
    const char *load[IR_CLUSTER + 1];
    const char *store[IR_CLUSTER + 1];
} c_names;

/* `ir` is finished, and holds only arithmetic and unconditional accesses of two parts.
 *
 * C compilers keep roughly the order that they are given, so the order keeps few values alive:
 * nodes before `first_eager` wait for their first use, and a store goes as soon as its values are
 * known. A store must therefore depend on every load that it may alias. */
void c_print(const ir_code *ir, ir_ref first_eager, const c_names *names, text *out);

#endif
