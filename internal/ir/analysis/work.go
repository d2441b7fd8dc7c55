package analysis

import "github.com/weft/weft/internal/ir"

// Work guesses how a function's time is shared among its loops, from their sizes and frequencies. It tells the
// loop that a function is about from one among many, where larger code would gain little of the whole.
type Work struct {
	frequencies Frequencies
	loops       []float32 // indexed by Loop.Index, with the loops inside
	total       float32
}

// callWork is how many instructions a call stands for.
const callWork = 20

// Compute analyzes f. The shares keep their values while a pass changes it.
func (w *Work) Compute(f *ir.Func, cfg *CFG, loops *Loops) {
	w.frequencies.Compute(f, cfg, loops)
	w.loops, w.total = ir.Resize(w.loops, len(loops.All)), 0
	for _, b := range cfg.Order {
		size := len(f.Blocks[b].Insts)
		for _, v := range f.Blocks[b].Insts {
			if op := f.Op(v); op == ir.Call || op == ir.Invoke {
				size += callWork
			}
		}
		work := float32(w.frequencies.Of(b) * float32(size))
		w.total += work
		if l := loops.Of(b); l != nil {
			w.loops[l.Index] += work
		}
	}
	for i := len(loops.All) - 1; i >= 0; i-- {
		if parent := loops.All[i].Parent; parent != nil {
			w.loops[parent.Index] += w.loops[i]
		}
	}
}

// Share returns the part of the function's work that a loop does, from 0 to 1.
func (w *Work) Share(l *Loop) float32 { return w.loops[l.Index] / w.total }
