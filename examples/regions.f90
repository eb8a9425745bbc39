! Names two phases and records a value at each step.
program regions
  use ranktrace
  implicit none
  character(len=16) :: phase = 'step'
  double precision :: root = 1
  integer :: step

  call ranktrace_region_begin('solve')
  do step = 1, 3
    call ranktrace_region_begin(phase)
    root = (root + 2 / root) / 2
    call ranktrace_region_end('step')
    call ranktrace_metric('residual', root * root - 2)
  end do
  call ranktrace_region_end('solve')
  call ranktrace_pause()
  print '(f6.4)', root
  call ranktrace_resume()
end program
