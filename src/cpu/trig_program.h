/* A DCT or DST as moves of real numbers around a real FFT, in a buffer: see math/trig.h. */
#ifndef DEFFT_TRIG_PROGRAM_H
#define DEFFT_TRIG_PROGRAM_H

#include "base/text.h"
#include "cpu/builder.h"
#include "math/trig.h"

enum { MAX_MOVES = 6 };

/* No two moves write the same place. */
typedef struct {
    int count;
    real_move moves[MAX_MOVES];
} move_list;

typedef struct {
    trig_kind trig;
    defft_kind kind; /* of the FFT, which runs forwards */
    int64_t length;
    move_list in, out;
    int64_t bins;        /* that have factors; 0 if all are 1 */
    const char *factors; /* before a C2R, after an R2C */
} trig_program;

const trig_program *plan_trig_program(plan_builder *b, trig_kind kind, int64_t n);

void trig_describe(const trig_program *program, text *out);

#endif
