// ducc0 has only a C++ interface.
#include "contender.h"

#include "ducc0/fft/fft.h"
#include "ducc0/fft/fftnd_impl.h"

namespace {

struct planned {
    defft_problem problem;
    ducc0::fmav_info::shape_t in_shape, out_shape, axes;
    ducc0::fmav_info::stride_t in_strides, out_strides;
};

void *plan(const defft_problem *p, void *, void *) {
    auto made = new planned{*p, {}, {}, {}, {}, {}};
    for (int i = 0; i < p->rank; i++) {
        made->in_shape.push_back(p->axes[i].length);
        made->in_strides.push_back(p->axes[i].in_stride);
        made->out_strides.push_back(p->axes[i].out_stride);
        if (p->axes[i].transform)
            made->axes.push_back(i);
    }
    made->out_shape = made->in_shape;
    if (p->kind != DEFFT_C2C) {
        auto &bins = (p->kind == DEFFT_R2C ? made->out_shape : made->in_shape)[made->axes.back()];
        bins = bins / 2 + 1;
    }
    return made;
}

template <typename T> void run_in(const planned &p, void *in, void *out) {
    using C = std::complex<T>;
    auto input = [&](auto *data) { return ducc0::cfmav(data, p.in_shape, p.in_strides); };
    auto output = [&](auto *data) { return ducc0::vfmav(data, p.out_shape, p.out_strides); };
    const size_t threads = p.problem.threads;
    if (p.problem.kind == DEFFT_C2C)
        ducc0::c2c(input((const C *)in), output((C *)out), p.axes, true, T(1), threads);
    else if (p.problem.kind == DEFFT_R2C)
        ducc0::r2c(input((const T *)in), output((C *)out), p.axes, true, T(1), threads);
    else
        ducc0::c2r(input((const C *)in), output((T *)out), p.axes, false, T(1), threads);
}

void run(void *made, void *in, void *out) {
    const auto &p = *static_cast<planned *>(made);
    (p.problem.precision == DEFFT_F32 ? run_in<float> : run_in<double>)(p, in, out);
}

void destroy(void *made) { delete static_cast<planned *>(made); }

} // namespace

const contender ducc_contender = {"ducc0", plan, run, destroy};
