! Finds the strongest frequency in each column of a column-major matrix, in one process.
program columns
    use, intrinsic :: iso_c_binding
    use defft
    implicit none
    integer, parameter :: samples = 100, tones = 7
    real(c_float), parameter :: pi = acos(-1.0)
    real(c_float), target :: signal(samples, tones)
    complex(c_float_complex), target :: spectrum(0:samples/2, tones)
    type(c_ptr) :: plan
    integer :: i, tone, peaks(tones)

    do concurrent(i=1:samples, tone=1:tones)
        signal(i, tone) = cos(2*pi*3*tone*(i - 1)/samples)
    end do

    call check(defft_plan_create(defft_array(DEFFT_R2C, shape(signal), DEFFT_HOST, dims=[1]), plan))
    call check(defft_execute(plan, c_loc(signal), c_loc(spectrum), c_null_ptr))
    call defft_plan_destroy(plan)

    peaks = maxloc(abs(spectrum), dim=1) - 1
    print '(a, *(i3))', "strongest frequencies:", peaks
    if (any(peaks /= [(3*tone, tone=1, tones)])) error stop "wrong frequencies"

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status

        if (status /= DEFFT_OK) error stop defft_last_error()
    end subroutine
end program
