#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "array.h"

enum { NPY_HEADER_CAPACITY = 2048 };

/* Writes the start of a .npy file that holds floating-point array `a`, and returns its length. */
int npy_header(const array *a, char header[NPY_HEADER_CAPACITY]);

#endif
