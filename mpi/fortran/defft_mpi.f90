! Fortran's view of defft_mpi.h. The types are C's, with their axes slowest first; defft_mpi_array
! and the bounds of a block are in Fortran's order.
module defft_mpi
    use, intrinsic :: iso_c_binding
    use defft
    implicit none
    private :: take_bounds

    enum, bind(c)
        enumerator :: DEFFT_MPI_NATURAL, DEFFT_MPI_TRANSPOSED_OUT, DEFFT_MPI_TRANSPOSED_IN
    end enum

    type, bind(c) :: defft_mpi_problem
        integer(c_size_t) :: size = 0
        integer(c_int) :: kind = DEFFT_C2C, direction = DEFFT_FORWARD, memory = DEFFT_HOST
        integer(c_int) :: precision = DEFFT_F32, norm = DEFFT_NORM_BACKWARD
        integer(c_int) :: layout = DEFFT_MPI_NATURAL
        integer(c_int32_t) :: in_place = 0, threads = 1, grid(2) = 0
        integer(c_int64_t) :: rank = 0, shape(3) = 0
    end type

    type, bind(c) :: defft_mpi_block
        integer(c_int64_t) :: start(3), count(3), elements
    end type

    interface
        ! With mpi_f08, comm is the MPI_VAL of a communicator.
        integer(c_int) function defft_mpi_plan_create(problem, comm, plan) &
            bind(c, name="defft_mpi_plan_create_fortran")
            import
            type(defft_mpi_problem), intent(in) :: problem
            integer(c_int), value :: comm
            type(c_ptr), intent(out) :: plan
        end function

        subroutine defft_mpi_plan_destroy(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end subroutine

        integer(c_int) function defft_mpi_execute(plan, in, out, stream) bind(c)
            import
            type(c_ptr), value :: plan, in, out, stream
        end function

        type(defft_mpi_block) function defft_mpi_input_block(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end function

        type(defft_mpi_block) function defft_mpi_output_block(plan) bind(c)
            import
            type(c_ptr), value :: plan
        end function
    end interface

contains

    ! Natural f32 column-major arrays. Dimension 1 is the real axis, and slabs split the last.
    function defft_mpi_array(kind, shape, memory) result(problem)
        integer(c_int), intent(in) :: kind, memory
        integer, intent(in) :: shape(:)
        type(defft_mpi_problem) :: problem

        problem%size = c_sizeof(problem)
        problem%kind = kind
        problem%direction = merge(DEFFT_INVERSE, DEFFT_FORWARD, kind == DEFFT_C2R)
        problem%memory = memory
        problem%rank = size(shape)
        if (size(shape) <= 3) problem%shape(:size(shape)) = shape(size(shape):1:-1)
    end function

    ! This rank's part is array(lower(1):upper(1), ...), counting from 1. Both have an entry for
    ! each of the problem's dimensions.
    subroutine defft_mpi_input_bounds(plan, lower, upper)
        type(c_ptr), intent(in) :: plan
        integer, intent(out) :: lower(:), upper(:)

        call take_bounds(defft_mpi_input_block(plan), lower, upper)
    end subroutine

    subroutine defft_mpi_output_bounds(plan, lower, upper)
        type(c_ptr), intent(in) :: plan
        integer, intent(out) :: lower(:), upper(:)

        call take_bounds(defft_mpi_output_block(plan), lower, upper)
    end subroutine

    subroutine take_bounds(part, lower, upper)
        type(defft_mpi_block), intent(in) :: part
        integer, intent(out) :: lower(:), upper(:)

        lower = int(part%start(size(lower):1:-1)) + 1
        upper = lower + int(part%count(size(lower):1:-1)) - 1
    end subroutine

    function defft_mpi_last_error() result(message)
        character(:), allocatable :: message
        interface
            type(c_ptr) function c_mpi_last_error() bind(c, name="defft_mpi_last_error")
                import
            end function
        end interface

        message = defft_string(c_mpi_last_error())
    end function
end module
