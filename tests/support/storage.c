#include "support/storage.h"

#include <math.h>

enum { F16_FRACTION_BITS = 10, BF16_FRACTION_BITS = 7, SIGN_BIT = 0x8000 };

static int exponent_bias(int fraction_bits) { return (1 << (14 - fraction_bits)) - 1; }

static double decode_half(uint16_t bits, int fraction_bits) {
    int bias = exponent_bias(fraction_bits), one = 1 << fraction_bits;
    int exponent = (bits & ~SIGN_BIT) >> fraction_bits, fraction = bits & (one - 1);
    double size = ldexp(one + fraction, exponent - bias - fraction_bits);
    if (exponent == 0)
        size = ldexp(fraction, 1 - bias - fraction_bits);
    if (exponent == 2 * bias + 1)
        size = fraction ? NAN : INFINITY;
    return bits & SIGN_BIT ? -size : size;
}

static uint16_t encode_half(double value, int fraction_bits) {
    int bias = exponent_bias(fraction_bits), sign = signbit(value) ? SIGN_BIT : 0;
    double size = fabs(value);
    if (isnan(value))
        return SIGN_BIT - 1;
    if (size >= ldexp(1, bias + 1))
        return (uint16_t)(sign | (2 * bias + 1) << fraction_bits);
    int exponent = size < ldexp(1, 1 - bias) ? 1 - bias : ilogb(size);
    /* The leading one, and any carry out of the rounding, add to the exponent field. */
    int significand = (int)rint(ldexp(size, fraction_bits - exponent));
    return (uint16_t)(sign | (((exponent + bias - 1) << fraction_bits) + significand));
}

double storage_read(defft_type type, const void *at) {
    switch (type) {
    case DEFFT_F32:
        return *(const float *)at;
    case DEFFT_F64:
        return *(const double *)at;
    case DEFFT_F16:
        return decode_half(*(const uint16_t *)at, F16_FRACTION_BITS);
    case DEFFT_BF16:
        return decode_half(*(const uint16_t *)at, BF16_FRACTION_BITS);
    case DEFFT_I8:
        return *(const int8_t *)at;
    case DEFFT_U8:
        return *(const uint8_t *)at;
    case DEFFT_I16:
        return *(const int16_t *)at;
    case DEFFT_U16:
        return *(const uint16_t *)at;
    case DEFFT_I32:
        return *(const int32_t *)at;
    }
    return NAN;
}

void storage_write(defft_type type, void *at, double value) {
    switch (type) {
    case DEFFT_F32:
        *(float *)at = (float)value;
        break;
    case DEFFT_F64:
        *(double *)at = value;
        break;
    case DEFFT_F16:
        *(uint16_t *)at = encode_half(value, F16_FRACTION_BITS);
        break;
    case DEFFT_BF16:
        *(uint16_t *)at = encode_half(value, BF16_FRACTION_BITS);
        break;
    case DEFFT_I8:
    case DEFFT_U8:
        *(uint8_t *)at = (uint8_t)lrint(value);
        break;
    case DEFFT_I16:
    case DEFFT_U16:
        *(uint16_t *)at = (uint16_t)lrint(value);
        break;
    case DEFFT_I32:
        *(int32_t *)at = (int32_t)lrint(value);
        break;
    }
}
