/* What the files of the IR builder share. */
#ifndef DEFFT_IR_BUILDER_H
#define DEFFT_IR_BUILDER_H

#include "ir/ir.h"

/* Appends `node` as it is. */
ir_ref ir_append(ir_code *ir, ir_node node);

/* An equal node that is still in scope, or else a new one. */
ir_ref ir_share(ir_code *ir, ir_node node);

static inline ir_type ir_type_for_range(int64_t low, int64_t high) {
    return low >= INT32_MIN && high <= INT32_MAX ? IR_I32 : IR_I64;
}

#endif
