package price

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// unknown returns a value that takes no code, and of which nothing is known.
func unknown(b *ir.Builder, t ir.Type) ir.Value { return b.Make(ir.Opaque, t, b.Undef(t)) }

// An operand is one of a source instruction's. The instructions that compute its several results share it.
type operand struct {
	pos   ir.Pos
	index int
	t     ir.Type
}

// pin gives each unused value a use, and makes undefined operands unknown.
func pin(f *ir.Func) {
	uses, b := f.CountUses(nil), ir.Builder{Func: f}
	for b.Block = range ir.Block(len(f.Blocks)) {
		var unused []ir.Value
		unknowns := map[operand]ir.Value{}
		for _, v := range f.Take(b.Block, nil) {
			if op := f.Op(v); op != ir.Phi && op != ir.LandingPad {
				for _, x := range unused {
					b.Make(ir.Barrier, ir.Void, x)
				}
				unused = unused[:0]
			}
			b.Pos = f.At(v).Pos
			for i, arg := range f.Args(v) {
				if f.Op(arg) == ir.Undef && !meansUndefined(f, v) {
					key := operand{b.Pos, i, f.Type(arg)}
					if _, ok := unknowns[key]; !ok {
						unknowns[key] = unknown(&b, key.t)
					}
					f.SetArg(v, i, unknowns[key])
				}
			}
			f.Append(b.Block, v)
			if uses[v] == 0 && f.Type(v) != ir.Void {
				unused = append(unused, v)
			}
		}
	}
}

// meansUndefined reports whether an undefined operand of v is how real code says that some lanes do not matter.
func meansUndefined(f *ir.Func, v ir.Value) bool {
	switch f.Op(v) {
	case ir.Phi, ir.Ret, ir.Opaque:
		return true
	case ir.InsertLane, ir.InsertValue, ir.InsertSubvector, ir.Shuffle, ir.MaskedLoad, ir.ExpandLoad, ir.Gather, ir.Compress:
		return slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return !f.Op(arg).IsConst() })
	}
	return false
}
