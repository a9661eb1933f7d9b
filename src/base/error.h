/* The message behind defft_last_error. */
#ifndef DEFFT_ERROR_H
#define DEFFT_ERROR_H

#include "defft.h"

enum { ERROR_MESSAGE_BYTES = 512 };

/* Records a message for this thread and returns `status`. */
defft_status fail(defft_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline defft_status fail_host_memory(void) {
    return fail(DEFFT_OUT_OF_MEMORY, "out of host memory");
}

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        defft_status tried = (call);                                                               \
        if (tried != DEFFT_OK)                                                                     \
            return tried;                                                                          \
    } while (0)

#endif
