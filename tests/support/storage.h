/* Reads and writes one number of any storage type, independently of the library's conversions. */
#ifndef DEFFT_TEST_STORAGE_H
#define DEFFT_TEST_STORAGE_H

#include "defft.h"

double storage_read(defft_type type, const void *at);

/* Rounds to nearest even. For an integer type, the value must fit. */
void storage_write(defft_type type, void *at, double value);

#endif
