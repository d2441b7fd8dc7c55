package opt

import "github.com/weft/weft/internal/ir"

// Version is a new loop that takes over iterations of an old one, which stays behind it. It is made for a vectorizer,
// and abandoned if that has no use for it.
type Version struct {
	Header, Source ir.Block // the headers of the two
	// Copies is how many iterations of the one are an iteration of the other.
	Copies int
	guard  ir.Value    // the branch that may skip the new loop
	latch  ir.Block    // the old loop's
	hint   ir.LoopHint // which that had
}

// Abandon leaves all iterations to the old loop. SimplifyBranches then takes the new one away.
func (o *Optimizer) Abandon(v Version) {
	never := o.Bool(false)
	o.SetArg(v.guard, 0, never)
	o.Blocks[v.latch].Hint = v.hint
}
