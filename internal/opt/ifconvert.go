package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// The most that a branch's arms may hold, and join, to become selects.
const (
	maxSpeculated = 1
	maxSelects    = 2
)

// diamond is a branch whose two ways meet again at once.
type diamond struct {
	top             ir.Block
	then, otherwise arm
	differing       []ir.Value // the phis of the join that depend on the way
}

// arm is one way of a diamond.
type arm struct {
	block  ir.Block // NoBlock if the branch leads straight to the join
	toJoin ir.Edge
}

// armOf follows successor i of b, through a block if that has little work which is safe to do in any case.
func (o *Optimizer) armOf(b ir.Block, i int) arm {
	edge := o.Blocks[b].Succs[i]
	direct := arm{ir.NoBlock, edge}
	own := &o.Blocks[edge.Block]
	work := own.Insts[:len(own.Insts)-1]
	if !o.isOnlyEnteredByOneEdge(edge.Block) || len(work) > maxSpeculated || o.Op(o.Terminator(edge.Block)) != ir.Br {
		return direct
	}
	for _, v := range work {
		if !isCheap(o.Op(v)) || !analysis.CanSpeculate(o.Func, v) {
			return direct
		}
	}
	return arm{edge.Block, own.Succs[0]}
}

func isCheap(op ir.Op) bool {
	return op.IsShift() || op.IsLogic() || op.IsIntMinMax() || op.IsIntResize() ||
		op.IsOneOf(ir.Add, ir.Sub, ir.ICmp, ir.PtrAdd)
}

// smallDiamondAt returns the diamond that starts at b, if it is small enough for selects.
func (o *Optimizer) smallDiamondAt(b ir.Block) (d diamond, ok bool) {
	branch := o.Terminator(b)
	if o.Op(branch) != ir.CondBr || o.Succ(b, 0) == b || o.Succ(b, 1) == b {
		return d, false
	}
	if o.At(branch).Chance() != 0 { // the source expects one way, so the branch will be predicted
		return d, false
	}
	d = diamond{top: b, then: o.armOf(b, 0), otherwise: o.armOf(b, 1)}
	join := d.then.toJoin.Block
	if join != d.otherwise.toJoin.Block || join == b {
		return d, false
	}
	for _, phi := range o.Phis(join) {
		if o.Op(phi) != ir.Phi || o.valueBy(phi, d.then) == o.valueBy(phi, d.otherwise) {
			continue
		}
		fitsRegister := !o.Type(phi).IsAggregate() && o.Type(phi).Bits() <= 64
		if !fitsRegister || len(d.differing) == maxSelects {
			return d, false
		}
		d.differing = append(d.differing, phi)
	}
	return d, true
}

func (o *Optimizer) valueBy(phi ir.Value, a arm) ir.Value { return o.Arg(phi, int(a.toJoin.Index)) }

// ifConvert does the work of both arms, and selects between their results.
//
//	if c {                   y := x + 5
//		r = x + 5     =>     r = select(c, y, r)
//	}
//
// The work of the arm that was not taken may give poison, but a select does not pass on the value that it rejects.
func (o *Optimizer) ifConvert(d diamond) {
	for _, a := range [...]arm{d.then, d.otherwise} {
		if a.block == ir.NoBlock {
			continue
		}
		insts := o.Blocks[a.block].Insts
		work, jump := insts[:len(insts)-1], insts[len(insts)-1]
		for _, v := range work {
			o.Append(d.top, v)
		}
		o.Blocks[a.block].Insts = append(insts[:0], jump)
	}
	branch := o.Terminator(d.top)
	o.Block, o.Pos = d.top, o.At(branch).Pos
	for _, phi := range d.differing {
		in := ir.Inst{Op: ir.Select, Type: o.Type(phi), Flags: o.At(phi).Flags}
		chosen := o.Emit(in, o.Arg(branch, 0), o.valueBy(phi, d.then), o.valueBy(phi, d.otherwise))
		o.SetArg(phi, int(d.then.toJoin.Index), chosen)
	}
	o.keepOnly(d.top, 0)
	if d.otherwise.block != ir.NoBlock {
		o.DeleteBlock(d.otherwise.block)
	}
}
