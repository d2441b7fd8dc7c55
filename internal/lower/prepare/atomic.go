package prepare

import "github.com/weft/weft/internal/ir"

// expandAtomic turns b's instruction i, an AtomicRMW, into a loop unless the target has it.
func (p *Preparer) expandAtomic(b ir.Block, i int) {
	v := p.Blocks[b].Insts[i]
	if t := p.Type(v); p.target.Holds(t) {
		if p.usesOf(v) == 0 {
			p.At(v).Type = ir.Void
		}
		if p.target.Selects(p.Func, v) {
			return
		}
		p.At(v).Type = t
	}
	p.replaceWith(b, i, p.exchangeLoop)
}

// exchangeLoop compares bits, so it ends on a NaN too. The first load is only a guess, and may be torn.
func (p *Preparer) exchangeLoop(v ir.Value) ir.Value {
	in := *p.At(v)
	address, operand := p.Args2(v)
	bits, access := ir.Int(in.Type.Bits()), in.Access()
	guess := p.Memory(ir.Load, bits, in.Align(), ir.Access{Space: access.Space}, address)
	loop, done := p.NewBlock(), p.NewBlock()
	p.Jump(loop)

	p.Block = loop
	expected := p.NewPhi(loop, bits, guess)
	old := p.Bitcast(in.Type, expected)
	updated := p.Bitcast(bits, p.update(access.Update, old, operand))
	access.Update = ir.UpdateXchg
	seen := p.Emit(ir.Inst{Op: ir.CmpXchg, Sub: in.Sub, Flags: in.Flags, Type: bits, Aux: access.Pack()}, address, expected, updated)
	p.Branch(p.Cmp(ir.EQ, seen, expected), ir.Certain*15/16, done, loop)
	p.AppendArg(expected, seen)
	p.Block = done
	return old
}

var updateOps = [...]ir.Op{
	ir.UpdateAdd: ir.Add, ir.UpdateSub: ir.Sub, ir.UpdateAnd: ir.And, ir.UpdateOr: ir.Or, ir.UpdateXor: ir.Xor,
	ir.UpdateSMax: ir.SMax, ir.UpdateSMin: ir.SMin, ir.UpdateUMax: ir.UMax, ir.UpdateUMin: ir.UMin,
	ir.UpdateFAdd: ir.FAdd, ir.UpdateFSub: ir.FSub, ir.UpdateFMax: ir.MaxNum, ir.UpdateFMin: ir.MinNum,
}

func (p *Preparer) update(u ir.Update, old, x ir.Value) ir.Value {
	switch u {
	case ir.UpdateXchg:
		return x
	case ir.UpdateNand:
		return p.Not(p.Apply(ir.And, old, x))
	case ir.UpdateIncWrap:
		return p.Select(p.Cmp(ir.UGE, old, x), p.Zero(p.Type(x)), p.ApplyInt(ir.Add, old, 1))
	case ir.UpdateDecWrap:
		less := p.ApplyInt(ir.Add, old, -1) // from zero it wraps to above any bound
		return p.Select(p.Cmp(ir.UGE, less, x), x, less)
	}
	return p.Apply(updateOps[u], old, x)
}
