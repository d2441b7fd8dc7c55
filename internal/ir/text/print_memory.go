package text

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/internal/ir"
)

func (b *bodyPrinter) access(in *ir.Inst, args []operand) spelled {
	t, access, address := in.Type, in.Access(), args[0]
	kind := when(in.Has(ir.Volatile), " volatile")
	if access.Ordering != ir.NotAtomic {
		kind = " atomic"
	}
	order, align := b.atomicity(access), fmt.Sprintf("align %d", in.Align())
	switch in.Op {
	case ir.Load:
		return spell(t, "load%s %s, %s%s, %s", kind, b.typeName(t), b.typed(address), order, align)
	case ir.Store:
		return spell(t, "store%s %s%s, %s", kind, b.typed(args[1], address), order, align)
	case ir.AtomicRMW:
		return spell(t, "atomicrmw %s %s%s, %s", updateNames[access.Update], b.typed(args...), order, align)
	case ir.CmpXchg:
		pair := b.temporary(spell(t, "cmpxchg %s%s %s, %s", b.typed(args...), order, orderingNames[onFailure(access.Ordering)], align))
		return spell(t, "extractvalue { %s, i1 } %s, 0", t, pair.text)
	case ir.MemCopy, ir.MemMove, ir.MemSet:
		base := in.Op.String() + when(in.Has(ir.NoLibrary), ".inline")
		name := mangled(base, address.t, args[2].t)
		if args[0].text = align + " " + address.text; in.Op != ir.MemSet {
			name, args[1].text = mangled(base, address.t, args[1].t, args[2].t), align+" "+args[1].text
		}
		return b.intrinsic(in, name, append(args, flag(in.Has(ir.Volatile)))...)
	case ir.Gather, ir.Scatter:
		address, args = b.temporary(b.addresses(address, args[1], access.Scale)), args[1:]
	}
	address.text = align + " " + address.text
	if args[0] = address; t == ir.Void {
		t, args[0], args[1] = args[1].t, args[1], address
	}
	if in.Op == ir.ExpandLoad || in.Op == ir.CompressStore {
		return b.intrinsic(in, mangled(in.Op.String(), t), args...)
	}
	return b.intrinsic(in, mangled(in.Op.String(), t, address.t), args...)
}

// addresses spells the pointers of a gather or a scatter. To LLVM, an offset from null points to no object.
func (b *bodyPrinter) addresses(base, indices operand, scale uint8) spelled {
	t := indices.t.WithElem(base.t)
	if base.text == "null" && scale == 1 && indices.t == t.AsInt() {
		return b.convert(ir.IntToPtr, indices, t)
	}
	return b.offset("", t, base, indices, uint64(scale))
}

// onFailure returns the strongest order that a cmpxchg which only reads can have.
func onFailure(order ir.Ordering) ir.Ordering {
	switch order {
	case ir.Release:
		return ir.Monotonic
	case ir.AcqRel:
		return ir.Acquire
	}
	return order
}

// atomicity returns the scope and the order of an atomic access, after a space.
func (b *bodyPrinter) atomicity(access ir.Access) string {
	if access.Ordering == ir.NotAtomic {
		return ""
	}
	scopes := [...]string{
		ir.Device: cmp.Or(b.dialect.Device, "agent"), ir.Workgroup: cmp.Or(b.dialect.Workgroup, "workgroup"),
		ir.Wave: "wavefront", ir.SingleThread: "singlethread",
	}
	return when(access.Scope != ir.System, ` syncscope("`+scopes[access.Scope]+`")`) + " " + orderingNames[access.Ordering]
}
