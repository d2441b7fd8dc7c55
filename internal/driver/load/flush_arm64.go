package load

// flushCode makes the instruction cache see the code that was written from start to end.
func flushCode(start, end uintptr)
