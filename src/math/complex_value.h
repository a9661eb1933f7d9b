/* Complex numbers as pairs of IR values. */
#ifndef DEFFT_COMPLEX_VALUE_H
#define DEFFT_COMPLEX_VALUE_H

#include "ir/ir.h"

typedef struct {
    ir_ref re, im;
} cvalue;

static inline cvalue c_conj(ir_code *ir, cvalue a) { return (cvalue){a.re, ir_fneg(ir, a.im)}; }

static inline cvalue c_add(ir_code *ir, cvalue a, cvalue b) {
    return (cvalue){ir_fadd(ir, a.re, b.re), ir_fadd(ir, a.im, b.im)};
}

static inline cvalue c_mul(ir_code *ir, cvalue a, cvalue b) {
    ir_ref re = ir_fma(ir, a.re, b.re, ir_fneg(ir, ir_fmul(ir, a.im, b.im)));
    return (cvalue){re, ir_fma(ir, a.re, b.im, ir_fmul(ir, a.im, b.re))};
}

#endif
