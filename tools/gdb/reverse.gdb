# Makes GDB's reverse steps exact with Megascope:  gdb-multiarch -x tools/gdb/reverse.gdb ...
#
# GDB builds a reverse step out of single instructions, and tells a call by unwinding the stack.
# GCC's unwinding tables for the 68000 are wrong at the end of a function, which is just where a
# step back enters it. Megascope has followed every call, so these hooks have it take the whole step.

define hook-reverse-next
  monitor back next
end
define hookpost-reverse-next
  monitor back stepi
end

define hook-reverse-step
  monitor back step
end
define hookpost-reverse-step
  monitor back stepi
end

define hook-reverse-nexti
  monitor back nexti
end
define hookpost-reverse-nexti
  monitor back stepi
end

# A command that fails runs no hookpost.
define hook-reverse-stepi
  monitor back stepi
end
define hook-reverse-continue
  monitor back stepi
end
define hook-reverse-finish
  monitor back stepi
end

define next-event
  monitor event
  stepi
end
document next-event
Run to the start of the next script, or of the next event that one tests.
end

define previous-event
  monitor event
  reverse-stepi
end
document previous-event
Go back to the start of the last script or event.
end
