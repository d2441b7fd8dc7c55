package prepare

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A counter that is read after its step needs a second register, and a move in each iteration. So the step goes down
// to its first user, and the loop's test reads the new value.
//
//	next = i - 1                 x[i] = 0
//	x[i] = 0              =>     next = i - 1
//	loop if i != 0               loop if next != -1

// maxSteps bounds the steps of a block that are moved.
const maxSteps = 16

// delaySteps does that for the steps in b of the phis that it leads to.
func (p *Preparer) delaySteps(b ir.Block) {
	var space [maxSteps]ir.Value
	steps := space[:0]
	for _, edge := range p.Blocks[b].Succs {
		for _, phi := range p.Phis(edge.Block) {
			step := p.Arg(phi, int(edge.Index))
			if len(steps) < maxSteps && p.At(step).Block == b && p.isStep(step, phi) {
				p.testStepped(b, phi, step)
				steps = append(steps, step)
			}
		}
	}
	if len(steps) == 0 {
		return
	}
	test := ir.None
	if branch := p.Terminator(b); p.Op(branch) == ir.CondBr {
		test = p.Arg(branch, 0)
	}
	// The step that is tested comes last, where its flags may serve the branch.
	for _, isTested := range [...]bool{false, true} {
		for _, step := range steps {
			if slices.Contains(p.Args(test), step) == isTested {
				p.sink(b, step, test)
			}
		}
	}
}

// isStep reports whether v adds a constant to a phi.
func (p *Preparer) isStep(v, phi ir.Value) bool {
	op := p.Op(v)
	return (op == ir.Add || op == ir.PtrAdd) && p.Arg(v, 0) == phi && p.Op(p.Arg(v, 1)) == ir.Const &&
		!p.Type(v).IsVector()
}

// testStepped has the branch that ends b compare step, if it tests phi for being some constant. Adding the same to both
// sides keeps them equal or not, whether or not that wraps.
func (p *Preparer) testStepped(b ir.Block, phi, step ir.Value) {
	branch := p.Terminator(b)
	if p.Op(branch) != ir.CondBr || p.Op(step) != ir.Add {
		return
	}
	test := p.Arg(branch, 0)
	if p.Op(test) != ir.ICmp || !p.At(test).Pred().IsEquality() || p.Arg(test, 0) != phi {
		return
	}
	limit, isConstant := p.Sint(p.Arg(test, 1))
	amount, isSmall := p.Sint(p.Arg(step, 1))
	if !isConstant || !isSmall || p.Type(phi).Bits() > 64 {
		return
	}
	p.At(step).Flags = 0 // the last step may wrap, and its value is now needed
	in := ir.Inst{Op: ir.ICmp, Sub: p.At(test).Sub, Type: ir.I1, Pos: p.At(test).Pos}
	stepped := p.New(in, step, p.Int(p.Type(phi), limit+amount))
	p.Append(b, stepped)
	p.SetArg(branch, 0, stepped)
	p.changed = true
}

// sink moves v down to its first user in b, but not past stop.
func (p *Preparer) sink(b ir.Block, v, stop ir.Value) {
	insts := p.Blocks[b].Insts
	i := slices.Index(insts, v)
	for ; i+2 < len(insts) && insts[i+1] != stop && !slices.Contains(p.Args(insts[i+1]), v); i++ {
		insts[i] = insts[i+1]
	}
	insts[i] = v
}
