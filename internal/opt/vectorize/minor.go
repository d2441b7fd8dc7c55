package vectorize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// A loop is minor if it does a small part of its function's work, as far as the shape of the code tells. Most loops of
// a large program are. That guess may be wrong, so one that may be long is still vectorized, after fewer candidates and
// into less code.

// isMinor is false where vectors are asked for, or where the loop is said to be long.
func (p *plan) isMinor() bool {
	isAskedFor := p.hint.Enable || p.forcedWidth() > 1 || p.opts.Trips > 0 || p.profiledTrips() > fewTrips
	return !isAskedFor && !p.opts.HasVersions && p.work.Share(p.loop) < minorShare
}

// screenMinor stops at a minor loop that is short, or that is a search. Most of those are look-ups in short lists,
// which end before they would reach their vector code.
func (p *plan) screenMinor() {
	if !p.isMinor() {
		return
	}
	if p.mostTrips <= fewTrips {
		p.stop(ir.None, MinorShortLoop)
	}
	for _, exit := range p.loop.Exits(p.Func, nil) {
		isCheck := p.Op(p.Terminator(exit.To)) == ir.Unreachable || p.isUnlikely(exit)
		if p.loops.Of(exit.From) == p.loop && !p.counted[exit.From] && !isCheck {
			p.stop(p.Terminator(exit.From), MinorSearch)
		}
	}
}

// isUnlikely reports whether the weights on an exit's branch say that the loop runs long before it leaves there.
func (p *plan) isUnlikely(exit analysis.Exit) bool {
	branch := p.At(p.Terminator(exit.From))
	if branch.Op != ir.CondBr || branch.Chance() == 0 {
		return false
	}
	chance := branch.Chance()
	if exit.Index == 1 {
		chance = chance.Not()
	}
	return chance < ir.Certain/shortSearch
}
