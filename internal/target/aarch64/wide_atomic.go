package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// The rows that access 16 bytes atomically. CMPXCHGPAIR is CASPAL as a loop, for a CPU without LSE.
var (
	LDAXP       = row("ldaxp <Rd>, <Ra>, <base><Qd>", 0x887F8000, words, fixed.Loads)
	STLXP       = row("stlxp <Wm>, <Rd>, <Ra>, <base><Qd>", 0x88208000, words, fixed.Stores)
	CASPAL      = rowWith(lse, "caspal <2Rm>, <2Rd>, <base><Qd>", 0x0860FC00, words, accessing)
	CMPXCHGPAIR = pseudo("cmpxchgpair", accessing)
)

// StoresWide reports whether an atomic store of 16 bytes needs no loop. LSE2 makes an aligned pair one access.
func (t *Target) StoresWide() bool { return t.Has(lse2) }

// LowerWideAtomic accesses 16 bytes at once.
func (t *Target) LowerWideAtomic(b *ir.Builder, v ir.Value) ir.Value {
	in, address := *b.At(v), b.Arg(v, 0)
	if in.Align() < 16 {
		ir.Refuse(in.Pos, "an atomic access of 16 bytes must be aligned to 16")
	}
	access := func(op mach.Opcode, results uint8, values ...ir.Value) ir.Value {
		var args []ir.Value
		for _, x := range values {
			args = append(args, b.Cast(ir.Trunc, ir.I64, x), b.Cast(ir.Trunc, ir.I64, b.ApplyInt(ir.LShr, x, 64)))
		}
		d := directions{form: form{op: op, size: 8}, results: results}
		machine := ir.Inst{Op: ir.Machine, Type: ir.Void, Flags: ir.ReadsMemory | ir.WritesMemory, Aux: d.pack()}
		if results == 0 {
			return b.Emit(machine, append(args, address)...)
		}
		machine.Type = ir.Tuple
		halves := b.Emit(machine, append(args, address)...)
		low, high := b.Result(ir.I64, halves, 0), b.Result(ir.I64, halves, 1)
		return b.Make(ir.Pair, ir.I128, low, high)
	}
	exchange := CMPXCHGPAIR
	if t.Has(lse) {
		exchange = CASPAL
	}
	switch {
	case in.Op == ir.CmpXchg:
		return access(exchange, 2, b.Arg(v, 1), b.Arg(v, 2))
	case !t.Has(lse2): // a load exchanges zero for itself
		return access(exchange, 2, b.Zero(ir.I128), b.Zero(ir.I128))
	}
	// A pair has no forms that acquire or release, so it stands between fences.
	fence := func() {
		if in.Access().Ordering.Synchronizes() {
			b.Emit(ir.Inst{Op: ir.Fence, Aux: in.Aux})
		}
	}
	fence()
	var done ir.Value
	if in.Op == ir.Load {
		done = access(LDP, 2)
	} else {
		done = access(STP, 0, b.Arg(v, 1))
	}
	fence()
	return done
}

// selectWideExchange takes the halves of what is expected, those of what replaces it, and the address.
func (s selector) selectWideExchange(v ir.Value, op mach.Opcode) {
	old, args := s.wordResults(v), s.Args(v)
	in, base := mach.Inst{Op: op, Size: 8}, s.baseAt(args[4])
	expected := [2]mach.Operand{s.Use(args[0]), s.Use(args[1])}
	updated := [2]mach.Operand{s.Use(args[2]), s.Use(args[3])}
	if op == CMPXCHGPAIR {
		status := s.word().Early()
		s.Add(in, old[0].Early(), old[1].Early(), status, expected[0], expected[1], updated[0], updated[1], base)
		return
	}
	// Each pair must start at an even register. The row names only the first of each.
	const compared, stored = x8, x8 + 2
	operands := []mach.Operand{
		old[0].Def().In(compared), updated[0].In(stored), updated[1].In(stored + 1),
		old[1].Def().In(compared + 1), expected[0].In(compared), expected[1].In(compared + 1), base,
	}
	s.needAll(operands)
	s.Add(in, operands...)
}

// exchangePairLoop always stores, if only what it has loaded: nothing else shows that the load was one access.
func (fr *framer) exchangePairLoop(in *mach.Inst) {
	low, high, status := in.Operands[0].Reg, in.Operands[1].Reg, in.Operands[2].Reg
	expected, updated, base := in.Operands[3:5], in.Operands[5:7], in.Operands[7]
	ifEqual := mach.Inst{Op: CSEL, Size: 8, Cond: fixed.EQ}
	fr.Add(mach.Inst{Op: LDAXP, Size: 8}, low.Def(), high.Def(), base)
	fr.Add(mach.Inst{Op: EOR, Size: 8}, x16.Def(), low.Use(), expected[0])
	fr.Add(mach.Inst{Op: EOR, Size: 8}, x17.Def(), high.Use(), expected[1])
	fr.Add(mach.Inst{Op: ORR, Size: 8}, x16.Def(), x16.Use(), x17.Use())
	fr.Add(mach.Inst{Op: CMPI, Size: 8}, x16.Use())
	fr.Add(ifEqual, x16.Def(), updated[0], low.Use())
	fr.Add(ifEqual, x17.Def(), updated[1], high.Use())
	fr.Add(mach.Inst{Op: STLXP, Size: 8}, status.Def(), x16.Use(), x17.Use(), base)
	fr.Add(mach.Inst{Op: CBNZ, Size: 4, Disp: -8 * 4, Traits: mach.Skips}, status.Use())
}
