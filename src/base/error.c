#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[ERROR_MESSAGE_BYTES];

defft_status fail(defft_status status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return status;
}

const char *defft_last_error(void) { return message; }
