/* The kernel sets that this processor can run. */
#ifndef DEFFT_INSTRUCTION_SET_H
#define DEFFT_INSTRUCTION_SET_H

#include "cpu/kernels/kernels.h"

enum { MAX_KERNEL_SETS = 3 };

typedef struct {
    int count;
    const kernel_set *sets[MAX_KERNEL_SETS]; /* widest first */
} kernel_choice;

/* The environment variable DEFFT_CPU_ISA names the widest instruction set that may be used. */
defft_status usable_kernel_sets(defft_type precision, kernel_choice *choice);

#endif
