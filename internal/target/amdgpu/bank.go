package amdgpu

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/gpu"
)

// Linearize turns divergent branches into masks, and marks with ir.PerLane what the vector unit computes.
func (t *Target) Linearize(f *ir.Func) {
	computeAddresses(f)
	clusterLoads(f)
	gpu.Linearize(f, func(v ir.Value) gpu.Spread { return spreadOf(f, v) })
	assignBanks(f)
}

// computeAddresses makes instructions of the addresses that are more than a move. As constants they could be
// placed between a comparison and its use, and change the condition code.
func computeAddresses(f *ir.Func) {
	entry := f.Take(ir.Entry, nil)
	b, addresses := expander{&ir.Builder{Func: f}}, map[ir.Value]ir.Value{}
	visit := func(insts []ir.Value) {
		for _, v := range insts {
			for i, arg := range f.Args(v) {
				if op := f.Op(arg); op == ir.Symbol || op == ir.Alloca && f.Type(arg) == ir.I64 {
					if addresses[arg] == ir.None {
						b.Pos = f.At(v).Pos
						addresses[arg] = b.addressOf(arg)
					}
					f.SetArg(v, i, addresses[arg])
				}
			}
		}
	}
	visit(entry)
	for block := 1; block < len(f.Blocks); block++ {
		visit(f.Blocks[block].Insts)
	}
	f.Insert(ir.Entry, len(f.Blocks[ir.Entry].Insts), entry...)
}

func (b expander) addressOf(v ir.Value) ir.Value {
	g := b.GlobalOf(v)
	switch {
	case g == nil:
		return b.join(b.Like(v, ir.I32), apertureOf(b.Builder, gpu.Private))
	case g.Kind != ir.Variable || g.TLS != ir.NotThreadLocal || b.Type(v) != ir.I64:
		ir.Refuse(b.Pos, "the address of @%s cannot be taken on AMDGCN: it is no variable in global, constant or shared memory", g.Name)
	}
	address := b.Emit(ir.Inst{Op: ir.Machine, Sub: symbolAddress, Type: ir.I64, Aux: uint64(g.ID)})
	if g.IsDirect() {
		return address
	}
	return b.Memory(ir.Load, ir.I64, 8, ir.Access{Space: gpu.Constant}, address)
}

func isLoad(f *ir.Func, v ir.Value) bool { return f.Op(v) == ir.Load || gpu.Is(f, v, gpu.WideLoad) }

func spreadOf(f *ir.Func, v ir.Value) gpu.Spread {
	in := f.At(v)
	switch op := mach.Opcode(in.Aux); {
	case in.Op == ir.Param, in.Op == ir.AtomicRMW, in.Op == ir.CmpXchg,
		in.Op == ir.Opaque && f.Op(f.Arg(v, 0)) == ir.Undef, // the cost model's unknown value
		isLoad(f, v) && (in.Access().Space == gpu.Private || in.Access().Space == gpu.Generic),
		gpu.Is(f, v, readInput) && input(in.Aux) >= itemX,
		gpu.Is(f, v, instruction) && (op == vCountLow || op == vCountHigh || rowOf(op).unit == sharedMemory):
		return gpu.Varying
	case gpu.Is(f, v, readFirstLane), gpu.Is(f, v, ballot), gpu.Is(f, v, instruction) && op == vReadLane:
		return gpu.Uniform
	}
	return gpu.AsOperands
}

// lacksScalarForm reports whether the vector unit must compute v, even from scalar operands.
func lacksScalarForm(f *ir.Func, v ir.Value) bool {
	switch in := f.At(v); {
	case in.Op == ir.Load:
		return !isReadOnly(int(in.Access().Space)) || in.Type.Bits() < 32 || in.Align() < 4 || in.Has(ir.Volatile)
	case gpu.Is(f, v, gpu.WideLoad):
		return !isReadOnly(int(in.Access().Space)) || in.Has(ir.Volatile)
	case in.Op == ir.Machine:
		return in.Sub == instruction || in.Sub == pairLoad || in.Sub == gpu.Merge || in.Sub == gpu.Active
	case in.Op == ir.ICmp:
		return f.Type(f.Arg(v, 0)) == ir.I64 && !in.Pred().IsEquality()
	case in.Op == ir.FNeg || in.Op == ir.FAbs:
		return false
	default:
		return in.Op == ir.FCmp || in.Op == ir.BSwap || in.Op.IsFloatArithmetic() || in.Op.IsFloatConversion()
	}
}

// assignBanks moves to the vector unit what depends on the lane or has no scalar form, and all that uses it.
func assignBanks(f *ir.Func) {
	var cfg analysis.CFG
	cfg.Compute(f)
	for _, v := range f.Params {
		f.At(v).Flags |= ir.PerLane
	}
	for changed := true; changed; {
		changed = false
		for _, b := range cfg.Order {
			for _, v := range f.Blocks[b].Insts {
				spread := spreadOf(f, v)
				if f.At(v).Has(ir.PerLane) || spread == gpu.Uniform {
					continue
				}
				vector := spread == gpu.Varying || lacksScalarForm(f, v)
				for _, arg := range f.Args(v) {
					vector = vector || f.At(arg).Has(ir.PerLane)
				}
				if vector {
					f.At(v).Flags, changed = f.At(v).Flags|ir.PerLane, true
				}
			}
		}
	}
	for _, b := range cfg.Order {
		for i := len(f.Blocks[b].Insts) - 1; i >= 0; i-- {
			if v := f.Blocks[b].Insts[i]; (f.Op(v) == ir.Phi || f.Op(v) == ir.Opaque) && f.At(v).Has(ir.PerLane) && f.Type(v) != ir.I1 {
				broadcastOperands(f, v, i)
			}
		}
	}
}

// broadcastOperands copies the scalar operands of a phi or an Opaque, which is instruction at of its block, to vectors.
func broadcastOperands(f *ir.Func, v ir.Value, at int) {
	in := *f.At(v)
	for i, arg := range f.Args(v) {
		if f.At(arg).Has(ir.PerLane) || f.Op(arg) == ir.Undef && in.Op == ir.Phi {
			continue
		}
		copied := f.New(ir.Inst{Op: ir.Machine, Sub: gpu.Merge, Flags: ir.PerLane, Type: in.Type, Pos: in.Pos}, f.Undef(in.Type), arg)
		if f.SetArg(v, i, copied); in.Op == ir.Phi {
			f.Append(f.Pred(in.Block, i), copied)
		} else {
			f.Insert(in.Block, at, copied)
		}
	}
}
