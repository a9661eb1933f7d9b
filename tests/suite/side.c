#include "suite/side.h"

#include "base/integer.h"
#include "support/allocate.h"

static void take_axes(side *s, const defft_problem *p, bool input, bool transformed) {
    for (const defft_axis *axis = p->axes; axis < p->axes + p->rank; axis++)
        if ((axis->transform != DEFFT_BATCH) == transformed) {
            s->transforms[s->rank] = axis->transform;
            s->lengths[s->rank] = axis->length;
            s->strides[s->rank++] = input ? axis->in_stride : axis->out_stride;
        }
}

static side side_of(const defft_problem *p, bool input) {
    bool real = p->kind == DEFFT_R2R || p->kind == (input ? DEFFT_R2C : DEFFT_C2R);
    side s = {.type = input ? p->in_type : p->out_type,
              .parts = real ? 1 : 2,
              .members = 1,
              .member_elements = 1,
              .listed = input ? p->in_offsets : p->out_offsets};
    s.scalar_bytes = type_bytes(s.type);
    s.element_bytes = s.parts * s.scalar_bytes;
    take_axes(&s, p, input, false);
    s.batch_rank = s.rank;
    take_axes(&s, p, input, true);
    if (has_real_axis(p) && !real)
        s.lengths[s.rank - 1] = s.lengths[s.rank - 1] / 2 + 1;
    if (s.listed)
        s.strides[0] = 0;
    for (int i = 0; i < s.rank; i++)
        *(i < s.batch_rank ? &s.members : &s.member_elements) *= s.lengths[i];
    s.elements = s.members * s.member_elements;
    return s;
}

side input_side(const defft_problem *p) { return side_of(p, true); }
side output_side(const defft_problem *p) { return side_of(p, false); }
side full_side(const defft_problem *p) { return side_of(p, p->kind != DEFFT_C2R); }

static int64_t axis_place(const side *s, int axis, int64_t index) {
    return (axis == 0 && s->offsets ? s->offsets[index] : index * s->strides[axis]) *
           s->element_bytes;
}

int64_t side_place(const side *s, int64_t element) {
    int64_t place = 0;
    for (int axis = s->rank - 1; axis >= 0; element /= s->lengths[axis--])
        place += axis_place(s, axis, element % s->lengths[axis]);
    return place;
}

byte_range side_range(const side *s) {
    byte_range range = {0, s->element_bytes};
    for (int axis = 0; axis < s->rank; axis++) {
        int64_t low = axis_place(s, axis, 0), high = low;
        for (int64_t i = axis == 0 && s->offsets ? 0 : s->lengths[axis] - 1; i < s->lengths[axis];
             i++) {
            low = min64(low, axis_place(s, axis, i));
            high = max64(high, axis_place(s, axis, i));
        }
        range.begin += low;
        range.end += high;
    }
    return range;
}

int64_t *side_places(const side *s) {
    int64_t *places = allocate(s->elements, sizeof *places), done = 1;
    for (int axis = s->rank - 1; axis >= 0; done *= s->lengths[axis--])
        for (int64_t i = s->lengths[axis] - 1; i >= 0; i--)
            for (int64_t j = 0, shift = axis_place(s, axis, i); j < done; j++)
                places[i * done + j] = places[j] + shift;
    return places;
}
