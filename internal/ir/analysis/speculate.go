package analysis

import "github.com/weft/weft/internal/ir"

// CanSpeculate reports whether v touches no memory and cannot trap, so that it may run where the source would not.
func CanSpeculate(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	if !in.Op.IsDivision() {
		return in.IsSpeculable()
	}
	// A division traps by zero, and by -1 if the least integer overflows.
	n, ok := f.Sint(f.Resolve(f.Arg(v, 1)))
	return ok && n != 0 && n != -1
}
