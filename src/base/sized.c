#include "base/sized.h"

#include "base/error.h"

#include <string.h>

/* Anything larger was never initialised. */
enum { LARGEST_SIZE = 4096 };

static size_t size_of(const void *theirs) { return *(const size_t *)theirs; }

static void copy_padded(void *to, size_t to_size, const void *from, size_t from_size) {
    size_t common = to_size < from_size ? to_size : from_size;
    memcpy(to, from, common);
    memset((char *)to + common, 0, to_size - common);
}

defft_status sized_check(const void *theirs, size_t least, const char *name) {
    if (!theirs)
        return fail(DEFFT_INVALID_ARGUMENT, "%s is NULL", name);
    if (size_of(theirs) < least || size_of(theirs) > LARGEST_SIZE)
        return fail(DEFFT_INVALID_ARGUMENT, "%s.size is %zu: set it to the size of the struct",
                    name, size_of(theirs));
    return DEFFT_OK;
}

defft_status sized_read(void *ours, size_t size, const void *theirs, size_t least,
                        const char *name) {
    TRY(sized_check(theirs, least, name));
    for (size_t i = size; i < size_of(theirs); i++)
        if (((const char *)theirs)[i])
            return fail(DEFFT_INVALID_ARGUMENT,
                        "%s.size covers a field that defft " DEFFT_VERSION " does not have", name);
    copy_padded(ours, size, theirs, size_of(theirs));
    return DEFFT_OK;
}

void sized_write(void *theirs, size_t their_size, const void *ours, size_t size) {
    copy_padded(theirs, their_size, ours, size);
    *(size_t *)theirs = their_size;
}
