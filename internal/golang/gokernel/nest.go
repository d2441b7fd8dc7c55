package gokernel

import (
	"fmt"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gocopy"
)

// A nest that is tiled is called once, ahead of its loop. It runs all iterations and leaves the loop's variables at
// their ends, or runs none. The loop follows as it would otherwise, so Go's own code raises any panic.
//
//	if !(n < 5 || weftLevel&(weftAVX2|weftNEON) == 0) {
//		var weftS weftProductNest1State
//		weftS.weftI, weftS.n, weftS.c, weftS.a, weftS.b = weftI, n, c, a, b
//		weftProductNest1(&weftS)
//		weftI = weftS.weftI
//	}
//	for ; weftI < n; weftI++ {

// leastForTiles is the fewest iterations of the outer loop with which a call is tried. With fewer, the nest is tiny,
// or those inside it are the ones to tile.
const leastForTiles = 5

// addWhole keeps the whole nest of an instance that is finished, if it has one.
func (l *Loop) addWhole(in *Instance) {
	code, pauses := in.translated.Whole()
	if code == nil {
		return
	}
	if l.Whole == nil {
		l.Whole = &Loop{Loop: l.Loop, state: l.state, isWhole: true}
	}
	whole := &Instance{Instance: in.Instance, Code: code, Pauses: pauses, translated: in.translated}
	l.Whole.Instances = append(l.Whole.Instances, whole)
}

// withWholes returns the loops, each after its whole nest if it has one.
func (p *Package) withWholes() (loops []*Loop) {
	for _, l := range p.Loops {
		if l.Whole != nil {
			loops = append(loops, l.Whole)
		}
		loops = append(loops, l)
	}
	return loops
}

// isTiled reports whether the whole nest of a loop is called.
func (l *Loop) isTiled() bool { return l.Whole != nil && l.Whole.name != "" }

// hookWithTiles returns all the code that a loop gets.
func (p *Package) hookWithTiles(l *Loop, length gocopy.Length, imports *gocopy.Imports) (hook gocopy.Hook) {
	if l.name != "" {
		hook = p.hook(l, length, imports)
	}
	if !l.isTiled() {
		return hook
	}
	var compiled []*goasm.Loop
	for _, in := range l.Whole.gaining() {
		compiled = append(compiled, in.compiled)
	}
	isFutile := goasm.LacksCode(compiled)
	if length.IsKnown() && l.Whole.least > 0 {
		isFutile = length.Below(l.Whole.least) + " || " + isFutile
	}
	hook.Ahead = fmt.Sprintf("if !(%s) {\n%s\n}", isFutile, l.Whole.call(imports))
	return hook
}
