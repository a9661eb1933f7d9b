! Checks that the module's types and constants are those of defft.h, through the C library.
program test_fortran
    use, intrinsic :: iso_c_binding
    use defft
    implicit none
    type(defft_problem) :: problem
    type(defft_plan_info) :: info
    type(defft_run) :: run
    type(c_ptr) :: plan
    integer(c_int16_t), target :: samples(6) = int([0, 0, 1, 2, 3, 4], c_int16_t)
    integer(c_int64_t), target :: offsets(1) = [2]
    complex(c_double_complex), target :: bins(3)

    call expect(defft_problem_parse("r2c 1b,4 f64 in=i16 inverse norm=none scale=2 in_offsets host &
                                    &threads=3 workspace=99999999 planning=quick", &
                                    problem) == DEFFT_OK, "parse")
    call expect(all([problem%kind, problem%direction, problem%memory, problem%precision, &
                     problem%in_type, problem%out_type, problem%norm] == &
                    [DEFFT_R2C, DEFFT_INVERSE, DEFFT_HOST, DEFFT_F64, DEFFT_I16, DEFFT_F64, &
                     DEFFT_NORM_NONE]), "constants")
    call expect(problem%axes(2)%length == 4 .and. problem%in_offsets == 1 .and. &
                problem%threads == 3 .and. problem%workspace_limit == 99999999, "fields")
    call expect(problem%planning == DEFFT_PLAN_QUICK, "the last field")

    call expect(defft_plan_create(problem, plan) == DEFFT_OK, "plan")
    info%size = c_sizeof(info)
    call expect(defft_plan_get_info(plan, info) == DEFFT_OK, "info")
    call expect(info%trips == 1, "trips")
    call expect(len(defft_plan_explain(plan)) > 0, "explain")
    run = defft_run(in=c_loc(samples), out=c_loc(bins), in_offsets=c_loc(offsets))
    run%size = c_sizeof(run)
    call expect(defft_execute_run(plan, run) == DEFFT_OK, "execute")
    call expect(maxval(abs(bins - [(20, 0), (-4, -4), (-4, 0)])) < 1d-14, "result")
    call defft_plan_destroy(plan)

    problem = defft_array(DEFFT_C2C, [4, 5], DEFFT_HOST, dims=[1, 3])
    call expect(defft_plan_create(problem, plan) == DEFFT_INVALID_ARGUMENT, "refusal")
    call expect(index(defft_last_error(), "transform") > 0, "message")

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what

        if (.not. holds) error stop what//": "//defft_last_error()
    end subroutine
end program
