! Transforms a plane wave in a column-major array that is spread over the ranks. Its spectrum is one
! peak, which the program checks for.
program wave
    use, intrinsic :: iso_c_binding
    use defft_mpi
    use mpi_f08
    implicit none
    integer, parameter :: points(3) = [20, 9, 14], cycles(3) = [3, 2, 5]
    real(c_double), parameter :: pi = acos(-1.0_c_double)
    real(c_double), allocatable, target :: field(:, :, :)
    complex(c_double_complex), allocatable, target :: spectrum(:, :, :)
    type(defft_mpi_problem) :: problem
    type(c_ptr) :: plan
    integer :: lower(3), upper(3), i, j, k, me
    real(c_double) :: error

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, me)
    problem = defft_mpi_array(DEFFT_R2C, points, DEFFT_HOST)
    problem%precision = DEFFT_F64
    problem%norm = DEFFT_NORM_FORWARD
    problem%layout = DEFFT_MPI_TRANSPOSED_OUT
    call check(defft_mpi_plan_create(problem, MPI_COMM_WORLD%MPI_VAL, plan))

    call defft_mpi_input_bounds(plan, lower, upper)
    allocate (field(lower(1):upper(1), lower(2):upper(2), lower(3):upper(3)))
    do concurrent(i=lower(1):upper(1), j=lower(2):upper(2), k=lower(3):upper(3))
        field(i, j, k) = 2*cos(2*pi*sum(real(cycles*([i, j, k] - 1), c_double)/points))
    end do

    call defft_mpi_output_bounds(plan, lower, upper)
    allocate (spectrum(lower(1):upper(1), lower(2):upper(2), lower(3):upper(3)))
    call check(defft_mpi_execute(plan, c_loc(field), c_loc(spectrum), c_null_ptr))
    call defft_mpi_plan_destroy(plan)

    if (all(cycles + 1 >= lower .and. cycles + 1 <= upper)) then
        associate (peak => spectrum(cycles(1) + 1, cycles(2) + 1, cycles(3) + 1))
            peak = peak - 1
        end associate
    end if
    error = sum(abs(spectrum)**2)
    deallocate (field, spectrum)
    call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    if (me == 0) print '(a, es9.2)', "distance from a single peak:", sqrt(error)
    call MPI_Finalize()
    if (.not. sqrt(error) < 1d-13) error stop "wrong spectrum"

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status

        if (status /= DEFFT_OK) error stop defft_mpi_last_error()
    end subroutine
end program
