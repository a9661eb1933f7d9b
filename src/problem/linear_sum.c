#include "problem/linear_sum.h"

#include "base/integer.h"

#include <string.h>

/* The problem is NP-hard. Nested layouts take one step a term. */
enum { MAX_STEPS = 1 << 21 };

typedef struct {
    const linear_sum *sum;
    int64_t reach[LINEAR_SUM_MAX_TERMS + 1]; /* the largest sum of the terms from this one on */
    int64_t divisor[LINEAR_SUM_MAX_TERMS + 1];
    int steps;
} search;

void linear_sum_start(linear_sum *sum, int64_t low, int64_t high) {
    sum->low = low;
    sum->high = high;
    sum->count = 0;
}

void linear_sum_add(linear_sum *sum, int64_t factor, int64_t first, int64_t last) {
    int64_t least = factor * (factor < 0 ? last : first);
    sum->low -= least;
    sum->high -= least;
    if (factor == 0 || first == last)
        return;
    int at = sum->count++;
    for (; at > 0 && sum->terms[at - 1].factor < abs64(factor); at--)
        sum->terms[at] = sum->terms[at - 1];
    sum->terms[at] = (linear_term){abs64(factor), last - first};
}

/* Two terms are one if the smaller fills the gaps between the multiples of the larger. */
static void merge_terms(linear_sum *sum) {
    for (int i = sum->count - 2; i >= 0; i--) {
        linear_term *large = &sum->terms[i], *small = large + 1;
        int64_t ratio = large->factor / small->factor;
        if (large->factor % small->factor != 0 || small->most < ratio - 1)
            continue;
        small->most += ratio * large->most;
        sum->count--;
        memmove(large, small, (size_t)(sum->count - i) * sizeof *large);
    }
}

static bool may_hit(search *s, int level, int64_t low, int64_t high) {
    low = max64(low, 0);
    high = min64(high, s->reach[level]);
    if (low > high)
        return false;
    if (level == s->sum->count)
        return true;
    if (round_up(low, s->divisor[level]) > high)
        return false;
    linear_term term = s->sum->terms[level];
    int64_t first = ceil_div(max64(low - s->reach[level + 1], 0), term.factor);
    int64_t last = min64(high / term.factor, term.most);
    for (int64_t x = first; x <= last; x++)
        if (++s->steps > MAX_STEPS ||
            may_hit(s, level + 1, low - x * term.factor, high - x * term.factor))
            return true;
    return false;
}

bool linear_sum_misses(linear_sum *sum) {
    if (sum->high < 0)
        return true;
    merge_terms(sum);
    search s;
    s.sum = sum;
    s.steps = 0;
    s.reach[sum->count] = s.divisor[sum->count] = 0;
    for (int i = sum->count - 1; i >= 0; i--) {
        s.reach[i] = s.reach[i + 1] + sum->terms[i].factor * sum->terms[i].most;
        s.divisor[i] = gcd64(sum->terms[i].factor, s.divisor[i + 1]);
    }
    return !may_hit(&s, 0, sum->low, sum->high);
}
