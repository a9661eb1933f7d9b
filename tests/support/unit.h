/* cmocka, with the headers that it needs first. */
#ifndef DEFFT_TEST_UNIT_H
#define DEFFT_TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The exit status that CTest reports as skipped. */
enum { EXIT_SKIPPED = 77 };

#endif
