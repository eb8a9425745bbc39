! Named regions, metrics and pauses, as in ranktrace/regions.h. Compile this file with the program,
! and link with `pkg-config --libs ranktrace`. Spaces at the end of a name are dropped.
module ranktrace
  use, intrinsic :: iso_c_binding, only: c_double
  implicit none
  private
  public :: ranktrace_region_begin, ranktrace_region_end, ranktrace_metric
  public :: ranktrace_pause, ranktrace_resume

  interface
    subroutine ranktrace_region_begin(name)
      character(len=*), intent(in) :: name
    end subroutine

    subroutine ranktrace_region_end(name)
      character(len=*), intent(in) :: name
    end subroutine

    subroutine ranktrace_metric(name, value)
      import :: c_double
      character(len=*), intent(in) :: name
      real(c_double), intent(in) :: value
    end subroutine

    subroutine ranktrace_pause() bind(c)
    end subroutine

    subroutine ranktrace_resume() bind(c)
    end subroutine
  end interface
end module
