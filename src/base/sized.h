/* Public structs that start with their own size, so that they can grow. */
#ifndef DEFFT_SIZED_H
#define DEFFT_SIZED_H

#include "defft.h"

#define SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/* Checks that the caller's struct, called `name` in messages, has at least `least` bytes. */
defft_status sized_check(const void *theirs, size_t least, const char *name);

/* Checks and copies it. Missing fields become zero, and unknown ones must be zero. */
defft_status sized_read(void *ours, size_t size, const void *theirs, size_t least,
                        const char *name);

/* Fills a struct of `their_size` bytes, zeroing the fields that we do not know. */
void sized_write(void *theirs, size_t their_size, const void *ours, size_t size);

#endif
