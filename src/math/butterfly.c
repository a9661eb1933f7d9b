/* Butterflies by recursion: Good-Thomas between coprime factors, Cooley-Tukey within a prime
 * power, and the symmetric O(p^2) sums for a prime.
 *
 * A constant factor is never multiplied out on its own. It stays with its value as a `term` until
 * a sum can take it in a fused multiply-add, so every constant twiddle costs two instructions. */
#include "math/butterfly.h"

#include "math/roots.h"

#include <math.h>

/* value * factor. The value 0 (no node) stands for zero. */
typedef struct {
    ir_ref value;
    long double factor;
} term;

typedef struct {
    term re, im;
} cterm;

/* What is known of the input, so that half of the work can be skipped. */
typedef enum { GENERAL, REAL, HERMITIAN } symmetry;

typedef struct {
    ir_code *ir;
    ir_type type;
    int sign;
} deriver;

static term times(term a, long double factor) {
    return factor == 0 ? (term){0, 0} : (term){a.value, a.factor * factor};
}

static bool is_unit(long double factor) { return fabsl(fabsl(factor) - 1) < 1e-18L; }

static term plus(const deriver *d, term a, term b) {
    if (!a.value || !b.value)
        return a.value ? a : b;
    /* The sum keeps one factor: a unit if there is one, else the larger. */
    if (!is_unit(a.factor) && (is_unit(b.factor) || fabsl(b.factor) > fabsl(a.factor)))
        return plus(d, b, a);
    long double ratio = b.factor / a.factor;
    ir_ref constant = ir_real(d->ir, d->type, is_unit(ratio) ? roundl(ratio) : ratio);
    return (term){ir_fma(d->ir, b.value, constant, a.value), a.factor};
}

static cterm c_times(cterm a, long double factor) {
    return (cterm){times(a.re, factor), times(a.im, factor)};
}

static cterm c_plus(const deriver *d, cterm a, cterm b) {
    return (cterm){plus(d, a.re, b.re), plus(d, a.im, b.im)};
}

static cterm c_minus(const deriver *d, cterm a, cterm b) { return c_plus(d, a, c_times(b, -1)); }
static cterm times_i(cterm a) { return (cterm){times(a.im, -1), a.re}; }
static cterm conjugate(cterm a) { return (cterm){a.re, times(a.im, -1)}; }

static root signed_root(const deriver *d, int power, int order) {
    return unit_root((int64_t)-d->sign * power, order);
}

static cterm rotate(const deriver *d, cterm a, root w) {
    return c_plus(d, c_times(a, w.re), c_times(times_i(a), w.im));
}

static void odd_prime(const deriver *d, int p, symmetry known, cterm *x) {
    cterm sums[BUTTERFLY_MAX / 2 + 1], differences[BUTTERFLY_MAX / 2 + 1], first = x[0];
    root roots[BUTTERFLY_MAX];
    for (int t = 0; t < p; t++)
        roots[t] = signed_root(d, t, p);
    for (int t = 1; t <= p / 2; t++) {
        if (known == HERMITIAN) {
            sums[t] = (cterm){.re = times(x[t].re, 2)};
            differences[t] = (cterm){.im = times(x[t].im, 2)};
        } else {
            sums[t] = c_plus(d, x[t], x[p - t]);
            differences[t] = c_minus(d, x[t], x[p - t]);
        }
        x[0] = c_plus(d, x[0], sums[t]);
    }
    for (int k = 1; k <= p / 2; k++) {
        cterm even = first, odd = {0};
        for (int t = 1; t <= p / 2; t++) {
            even = c_plus(d, even, c_times(sums[t], roots[t * k % p].re));
            odd = c_plus(d, odd, c_times(differences[t], roots[t * k % p].im));
        }
        x[k] = c_plus(d, even, times_i(odd));
        x[p - k] = c_minus(d, even, times_i(odd));
    }
}

/* n = rows * columns. The "fine" index of a point is row * columns + column, or Good's map, and
 * its "coarse" index is row + rows * column, or the Chinese remainder map. A DFT over rows, a
 * twiddle and a DFT over columns lead from fine to coarse; the same in reverse leads back. */
typedef struct {
    int n, rows, columns;
    bool coprime;
} grid;

static grid grid_for(int n) {
    int prime = (int)smallest_prime_factor(n), power = prime;
    while (n % (power * prime) == 0)
        power *= prime;
    if (power < n)
        return (grid){n, power, n / power, true};
    int columns = prime == 2 && n > 8 ? 4 : prime;
    return (grid){n, n / columns, columns, false};
}

static int fine_index(grid g, int row, int column) {
    return (row * g.columns + column * (g.coprime ? g.rows : 1)) % g.n;
}

static int coarse_index(grid g, int row, int column) {
    if (!g.coprime)
        return row + g.rows * column;
    int index = row;
    while (index % g.columns != column)
        index += g.rows;
    return index;
}

static cterm twiddled(const deriver *d, grid g, cterm a, int row, int column) {
    return g.coprime ? a : rotate(d, a, signed_root(d, row * column, g.n));
}

static void dft(const deriver *d, int n, symmetry known, cterm *x);

static void fine_to_coarse(const deriver *d, grid g, symmetry known, cterm *x) {
    cterm middle[BUTTERFLY_MAX], line[BUTTERFLY_MAX / 2];
    for (int column = 0; column < g.columns; column++) {
        for (int row = 0; row < g.rows; row++)
            line[row] = x[fine_index(g, row, column)];
        dft(d, g.rows, known, line);
        for (int row = 0; row < g.rows; row++)
            middle[row * g.columns + column] = twiddled(d, g, line[row], row, column);
    }
    for (int row = 0; row <= (known == REAL ? g.rows / 2 : g.rows - 1); row++) {
        bool own_mirror = 2 * row % g.rows == 0;
        bool stays_real = known == REAL && (row == 0 || (own_mirror && g.coprime));
        cterm *points = &middle[(ptrdiff_t)row * g.columns];
        dft(d, g.columns, stays_real ? REAL : GENERAL, points);
        for (int column = 0; column < g.columns; column++) {
            int k = coarse_index(g, row, column);
            x[k] = points[column];
            if (known == REAL && !own_mirror)
                x[g.n - k] = conjugate(points[column]);
        }
    }
}

static void hermitian_to_fine(const deriver *d, grid g, cterm *x) {
    cterm middle[BUTTERFLY_MAX], line[BUTTERFLY_MAX / 2];
    for (int row = 0; row <= g.rows / 2; row++) {
        cterm *points = &middle[(ptrdiff_t)row * g.columns];
        for (int column = 0; column < g.columns; column++) {
            int k = coarse_index(g, row, column);
            points[column] = 2 * k <= g.n ? x[k] : conjugate(x[g.n - k]);
        }
        bool stays_hermitian = row == 0 || (2 * row == g.rows && g.coprime);
        dft(d, g.columns, stays_hermitian ? HERMITIAN : GENERAL, points);
    }
    for (int column = 0; column < g.columns; column++) {
        for (int row = 0; row <= g.rows / 2; row++)
            line[row] = twiddled(d, g, middle[row * g.columns + column], row, column);
        dft(d, g.rows, HERMITIAN, line);
        for (int row = 0; row < g.rows; row++)
            x[fine_index(g, row, column)] = line[row];
    }
}

static void dft(const deriver *d, int n, symmetry known, cterm *x) {
    if (known == HERMITIAN) {
        x[0].im = (term){0, 0};
        if (n % 2 == 0)
            x[n / 2].im = (term){0, 0};
    }
    if (n == 2) {
        cterm sum = c_plus(d, x[0], x[1]);
        x[1] = c_minus(d, x[0], x[1]);
        x[0] = sum;
    } else if (n > 2 && smallest_prime_factor(n) == n) {
        odd_prime(d, n, known, x);
    } else if (n > 2 && known == HERMITIAN) {
        hermitian_to_fine(d, grid_for(n), x);
    } else if (n > 2) {
        fine_to_coarse(d, grid_for(n), known, x);
    }
}

static term term_of(const ir_code *ir, ir_ref value) {
    return (term){ir_is(ir, value, 0) ? 0 : value, 1};
}

static ir_ref value_of(const deriver *d, term a) {
    if (!a.value)
        return ir_real(d->ir, d->type, 0);
    return ir_fmul(d->ir, a.value, ir_real(d->ir, d->type, a.factor));
}

static void derive(ir_code *ir, int n, int sign, symmetry known, cvalue *x) {
    deriver d = {ir, ir_at(ir, x[0].re)->type, sign};
    cterm terms[BUTTERFLY_MAX] = {0};
    for (int t = 0; t <= (known == HERMITIAN ? n / 2 : n - 1); t++) {
        terms[t] = (cterm){term_of(ir, x[t].re), term_of(ir, x[t].im)};
        if (known == REAL && terms[t].im.value)
            known = GENERAL;
    }
    dft(&d, n, known, terms);
    for (int k = 0; k < n; k++)
        x[k] = (cvalue){value_of(&d, terms[k].re), value_of(&d, terms[k].im)};
}

void butterfly(ir_code *ir, int n, int sign, cvalue *x) { derive(ir, n, sign, REAL, x); }

void butterfly_hermitian(ir_code *ir, int n, int sign, cvalue *x) {
    derive(ir, n, sign, HERMITIAN, x);
}

double butterfly_cost(int n) {
    if (n <= 2)
        return n == 2 ? 2 : 0;
    if (smallest_prime_factor(n) == n)
        return (n - 1.0) * (n + 3.0) / n;
    grid g = grid_for(n);
    int rotations = g.coprime || n == 4 ? 0 : (g.rows - 1) * (g.columns - 1) - (n % 2 == 0);
    return butterfly_cost(g.rows) + butterfly_cost(g.columns) + 2.0 * rotations / n;
}
