package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// maxRotated bounds the header that is copied ahead of a loop.
const maxRotated = 16

// RotateLoops gives loops one way back, and moves a test at the top to the bottom. It reports whether it changed any.
//
//	for i < n {            if i < n {
//		body        =>         do { body } while i < n
//	}                      }
//
// The header is copied, so each of its values gets two definitions. To join those, the values go through stack slots,
// which PromoteSlots turns into phis.
func (o *Optimizer) RotateLoops() bool {
	o.analyze()
	before := o.Edition()
	for i := range o.loops.All {
		switch loop := &o.loops.All[i]; {
		case loop.Latch == ir.NoBlock && loop.Innermost && !o.calls(loop.Blocks):
			o.joinLatches(loop)
		case o.testsAtTop(loop):
			o.separateFromNextLoops(loop.Header)
		}
	}

	o.analyze()
	var rotated []*analysis.Loop
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if o.testsAtTop(loop) && !slices.ContainsFunc(o.Blocks[loop.Header].Succs, o.leadsToHeader) {
			rotated = append(rotated, loop)
		}
	}
	if len(rotated) > 0 {
		o.demoteHeaders(rotated)
		for _, loop := range rotated {
			o.peelHeader(loop)
		}
		o.PromoteSlots()
	}
	return o.Edition() != before
}

func (o *Optimizer) leadsToHeader(e ir.Edge) bool { return o.loops.IsHeader(e.Block) }

// separateFromNextLoops puts a block between a header and any loop that it enters, which the header's copy would
// otherwise give a second way in.
func (o *Optimizer) separateFromNextLoops(header ir.Block) {
	for i, edge := range o.Blocks[header].Succs {
		if o.leadsToHeader(edge) {
			o.SplitEdge(header, i)
		}
	}
}

// joinLatches sends all back edges through one new block, whose phis gather what they carried.
func (o *Optimizer) joinLatches(loop *analysis.Loop) {
	for _, b := range loop.Latches {
		if !canSplitEdges(o.Op(o.Terminator(b))) {
			return
		}
	}
	latch, phis := o.NewBlock(), slices.Clone(o.Phis(loop.Header))
	joins := make([]ir.Value, len(phis))
	for i, phi := range phis {
		joins[i] = o.NewPhi(latch, o.Type(phi))
	}
	// Backward, since the last predecessor moves into the place of one that is removed.
	for n := len(o.Blocks[loop.Header].Preds) - 1; n >= 0; n-- {
		edge := o.Blocks[loop.Header].Preds[n]
		if !loop.Contains(edge.Block) {
			continue
		}
		for i, phi := range phis {
			o.AppendArg(joins[i], o.Arg(phi, n))
		}
		o.Redirect(edge.Block, int(edge.Index), latch)
		if hint := o.Blocks[edge.Block].Hint; hint != (ir.LoopHint{}) {
			o.Blocks[latch].Hint = hint
		}
	}
	o.Block, o.Pos = latch, o.At(o.Terminator(loop.Header)).Pos
	o.Jump(loop.Header)
	for i, phi := range phis {
		o.AppendArg(phi, joins[i])
	}
}

// testsAtTop reports whether a loop ends in a plain jump, and starts with a test that is small enough to copy.
func (o *Optimizer) testsAtTop(loop *analysis.Loop) bool {
	header := loop.Header
	if loop.Latch == ir.NoBlock || o.Op(o.Terminator(loop.Latch)) != ir.Br || !o.hasOneWayIn(loop) {
		return false
	}
	if o.Op(o.Terminator(header)) != ir.CondBr || loop.Contains(o.Succ(header, 0)) == loop.Contains(o.Succ(header, 1)) {
		return false
	}
	for _, v := range o.Blocks[header].Insts {
		in := o.At(v)
		canCopy := in.IsPure() || in.Op.IsOneOf(ir.Load, ir.Phi, ir.CondBr)
		if !canCopy || in.Type.IsScalable() { // which no slot of a fixed size could hold
			return false
		}
	}
	return len(o.Blocks[header].Insts)-len(o.Phis(header)) <= maxRotated
}

// demoter makes other blocks take the values of some headers from stack slots.
type demoter struct {
	*Optimizer
	isDemoted []bool     // by block
	slots     []ir.Value // by value, for those that are older than the demoter
	allocas   []ir.Value
}

// demoteHeaders leaves no use of a header's value outside that header, so that the header can be copied.
func (o *Optimizer) demoteHeaders(loops []*analysis.Loop) {
	d := demoter{Optimizer: o, isDemoted: make([]bool, len(o.Blocks)), slots: make([]ir.Value, len(o.Insts))}
	for _, loop := range loops {
		d.isDemoted[loop.Header] = true
	}
	for _, b := range o.cfg.Order {
		d.reloadOperands(b)
	}
	for _, b := range o.cfg.Order {
		d.reloadForPhis(b)
	}
	for v, slot := range d.slots {
		if slot != ir.None {
			o.Block = o.At(ir.Value(v)).Block
			o.Store(slot, ir.Value(v), 1)
		}
	}
	o.Insert(ir.Entry, 0, d.allocas...)
}

func (d *demoter) isReload(v ir.Value) bool { return int(v) >= len(d.slots) }

// reload returns the operand v of a user as block b has it: loaded at b's end, if it comes from a demoted header.
func (d *demoter) reload(user, v ir.Value, b ir.Block) ir.Value {
	home := d.At(v).Block
	if home == ir.NoBlock || home == b || !d.isDemoted[home] || d.isReload(v) {
		return v
	}
	if d.slots[v] == ir.None {
		d.slots[v] = d.New(ir.Inst{Op: ir.Alloca, Type: d.Module.Ptr(0), Aux: uint64(analysis.StoreSize(d.Func, d.Type(v)))})
		d.allocas = append(d.allocas, d.slots[v])
	}
	d.Block, d.Pos = b, d.At(user).Pos
	return d.Load(d.Type(v), d.slots[v], 1)
}

func (d *demoter) reloadOperands(b ir.Block) {
	d.taken = d.Take(b, d.taken)
	for _, v := range d.taken {
		if d.Op(v) != ir.Phi {
			for i := range d.Args(v) {
				d.SetArg(v, i, d.reload(v, d.Arg(v, i), b))
			}
		}
		d.Append(b, v)
	}
}

// reloadForPhis loads a phi's operand in the predecessor that it comes from.
func (d *demoter) reloadForPhis(b ir.Block) {
	for _, phi := range d.Phis(b) {
		for i, edge := range d.Blocks[b].Preds {
			if earlier := d.Incoming(phi, edge.Block); d.isReload(earlier) {
				d.SetArg(phi, i, earlier) // edges from one block carry one value
			} else {
				d.SetArg(phi, i, d.reload(phi, d.Arg(phi, i), edge.Block))
			}
		}
	}
}

// peelHeader runs a copy of the header on the way into the loop. The header is then the loop's last block.
func (o *Optimizer) peelHeader(loop *analysis.Loop) {
	header := loop.Header
	loop.FindEntering(o.Func) // the peeling of another loop may have changed it
	guard := o.splitWayIn(loop)
	phis := o.Phis(header)
	o.cloner.Start(o.Func, o.Func, nil)
	for _, phi := range phis {
		o.cloner.Map(phi, o.Incoming(phi, guard))
	}
	o.reopen(guard)
	b := ir.Builder{Func: o.Func, Block: guard}
	for _, v := range o.Blocks[header].Insts[len(phis):] {
		o.cloner.Emit(&b, v)
	}
	for _, edge := range o.Blocks[header].Succs {
		o.AddEdge(guard, edge.Block)
		for _, phi := range o.Phis(edge.Block) {
			o.AppendArg(phi, o.cloner.Value(o.Arg(phi, int(edge.Index))))
		}
		if loop.Contains(edge.Block) {
			o.Blocks[edge.Block].Pos = o.Blocks[header].Pos // the new header is reported under the old one's name
		}
	}
	o.Blocks[header].Hint, o.Blocks[loop.Latch].Hint = o.Blocks[loop.Latch].Hint, ir.LoopHint{}
}
