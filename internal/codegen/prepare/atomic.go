package prepare

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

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
	exchange := ir.Inst{Op: ir.CmpXchg, Sub: in.Sub, Flags: in.Flags, Type: bits, Aux: access.Pack()}
	var seen ir.Value
	if p.isTooNarrow(bits) {
		seen = p.exchangeInWord(exchange, address, expected, updated)
	} else {
		seen = p.Emit(exchange, address, expected, updated)
	}
	p.Branch(p.Cmp(ir.EQ, seen, expected), ir.Certain*15/16, done, loop)
	p.AppendArg(expected, seen)
	p.Block = done
	return old
}

// storesByExchange reports whether v is an atomic store of an i128, which the target can only compare and exchange.
func (p *Preparer) storesByExchange(v ir.Value) bool {
	if p.At(v).Access().Ordering == ir.NotAtomic || p.DataType(v) != ir.I128 {
		return false
	}
	wide, ok := p.target.(mach.WideAtomics)
	return ok && !wide.StoresWide()
}

// exchangeInPlaceOfStore relies on a store having the operands and the Access of an exchange.
func (p *Preparer) exchangeInPlaceOfStore(v ir.Value) ir.Value {
	p.At(v).Type = ir.I128
	p.exchangeLoop(v)
	return ir.None
}

func (p *Preparer) isTooNarrow(t ir.Type) bool { return t.Bits() < p.target.Info().AtomicBits }

// exchangeInWord does a narrow CmpXchg on the word around it, again for as long as only the neighbours differ.
func (p *Preparer) exchangeInWord(in ir.Inst, address, expected, updated ir.Value) ir.Value {
	narrow, word := in.Type, ir.Int(p.target.Info().AtomicBits)
	size := int64(word.Bytes())
	shift := p.ApplyInt(ir.Shl, p.ApplyInt(ir.And, p.Resize(ir.ZExt, word, address), size-1), 3)
	placed := func(x ir.Value) ir.Value { return p.Apply(ir.Shl, p.Cast(ir.ZExt, word, x), shift) }
	address, expected, updated = p.ApplyInt(ir.And, address, -size), placed(expected), placed(updated)
	others := p.Not(placed(p.Int(narrow, -1)))
	guess := p.Apply(ir.And, p.Memory(ir.Load, word, int(size), ir.Access{Space: in.Access().Space}, address), others)
	loop, done := p.NewBlock(), p.NewBlock()
	p.Jump(loop)

	p.Block = loop
	around := p.NewPhi(loop, word, guess)
	in.Type, in.Sub = word, uint8(ir.Log2(size))
	seen := p.Emit(in, address, p.Apply(ir.Or, around, expected), p.Apply(ir.Or, around, updated))
	actual := p.Apply(ir.And, seen, others)
	p.Branch(p.Cmp(ir.EQ, actual, around), ir.Certain*15/16, done, loop)
	p.AppendArg(around, actual)
	p.Block = done
	return p.Cast(ir.Trunc, narrow, p.Apply(ir.LShr, seen, shift))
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
