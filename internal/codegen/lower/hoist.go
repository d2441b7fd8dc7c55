package lower

import "github.com/weft/weft/internal/ir"

// findHomes gives each block the one that computes what is invariant in it: the way into its innermost loop.
// Going further out would hold registers across outer loops for little gain.
func (l *Lowerer) findHomes(f *ir.Func, optimize bool) {
	l.hoistTo = ir.Resize(l.hoistTo, len(f.Blocks))
	for _, b := range l.cfg.Order {
		l.hoistTo[b] = b
		if loop := l.loops.Of(b); optimize && loop != nil {
			home := l.cfg.Idom(loop.Header)
			runsLessOften := l.frequencies.Of(home) < l.frequencies.Of(b)
			if runsLessOften && f.Op(f.Terminator(home)) != ir.Invoke { // code cannot follow an Invoke in its block
				l.hoistTo[b] = home
			}
		}
	}
}

// hoist moves out of loops the invariant vector instructions that legalization made, such as the halves of a
// splat or a shift count. Scalar ones stay, since selection folds them and their registers are scarce.
func (l *Lowerer) hoist(f *ir.Func, firstMade ir.Value) {
	for _, b := range l.cfg.Order {
		home := l.hoistTo[b]
		if home == b {
			continue
		}
		kept := f.Blocks[b].Insts[:0]
		for _, v := range f.Blocks[b].Insts {
			if v >= firstMade && l.isHoistable(f, v, home) {
				f.Append(home, v)
			} else {
				kept = append(kept, v)
			}
		}
		f.Blocks[b].Insts = kept
	}
}

func (l *Lowerer) isHoistable(f *ir.Func, v ir.Value, home ir.Block) bool {
	in := f.At(v)
	if !in.IsSpeculable() || !in.Type.IsVector() && !in.Type.IsFloat() {
		return false
	}
	for _, arg := range f.Args(v) {
		if b := f.At(arg).Block; b != ir.NoBlock && !l.cfg.Dominates(b, home) {
			return false
		}
	}
	return true
}
