package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// membersOf returns a new list of the members of an aggregate, which is unplaced, constant, all zeros or undefined.
func (l *Legalizer) membersOf(x ir.Value) []ir.Value {
	if op := l.Op(x); op == ir.Pair || op == ir.ConstList {
		return slices.Clone(l.ResolveArgs(x))
	}
	a := l.Module.Aggregate(l.Type(x))
	list := make([]ir.Value, a.Len)
	for i := range list {
		t, _ := a.Member(uint64(i))
		list[i] = l.Zero(erased(t))
		if l.Op(x) == ir.Undef {
			list[i] = l.Undef(erased(t))
		}
	}
	return list
}

// byMembers does an operation on an aggregate. Inserting and extracting take no code, since they only edit its list.
//
//	s = load { i32, ptr } p             a = load i32 p
//	b = extractvalue s, 1        =>     b = load i64 p+8
func (l *Legalizer) byMembers(v ir.Value) ir.Value {
	in := *l.At(v)
	switch in.Op {
	case ir.ExtractValue:
		return l.Arg(l.Arg(v, 0), int(in.Aux))
	case ir.InsertValue:
		list := l.membersOf(l.Arg(v, 0))
		list[in.Aux] = l.Arg(v, 1)
		return l.unplaced(ir.Pair, 0, in.Type, list...)
	case ir.Select:
		list, others := l.membersOf(l.Arg(v, 1)), l.membersOf(l.Arg(v, 2))
		for i := range list {
			list[i] = l.Select(l.Arg(v, 0), list[i], others[i])
		}
		return l.unplaced(ir.Pair, 0, in.Type, list...)
	case ir.Load:
		a := l.Module.Aggregate(in.Type)
		list := make([]ir.Value, a.Len)
		for i := range list {
			t, offset := a.Member(uint64(i))
			list[i] = l.loadPart(v, erased(t), int64(offset))
		}
		return l.unplaced(ir.Pair, 0, in.Type, list...)
	case ir.Store:
		x := l.Arg(v, 1)
		for i, member := range l.membersOf(x) {
			_, offset := l.Module.Aggregate(l.Type(x)).Member(uint64(i))
			if l.Op(member) != ir.Undef { // what memory holds already is as undefined as anything
				l.storePart(v, l.withoutAddresses(member), int64(offset))
			}
		}
		return v
	case ir.Resume:
		l.callLibrary("_Unwind_Resume", ir.Void, l.membersOf(l.Arg(v, 0))[0])
		return l.Make(ir.Unreachable, ir.Void)
	}
	return l.refuse(v)
}

// landingPad makes the pad a Tuple of the exception and its selector.
func (l *Legalizer) landingPad(v ir.Value) ir.Value {
	t := l.Type(v)
	if !t.IsAggregate() || l.Module.Aggregate(t).Len != 2 {
		ir.Refuse(l.Pos, "a landing pad must give a pointer and an i32")
	}
	l.At(v).Type = ir.Tuple
	return l.results(t, form{}, l.append(v))
}

// hasAddresses reports whether a ConstList has the address of a global among its members.
func (l *Legalizer) hasAddresses(list ir.Value) bool {
	return slices.ContainsFunc(l.ResolveArgs(list), func(lane ir.Value) bool { return l.Op(lane) == ir.Symbol })
}

// withoutAddresses builds a constant vector that holds addresses from its lanes, since no constant pool may.
func (l *Legalizer) withoutAddresses(x ir.Value) ir.Value {
	if l.Op(x) != ir.ConstList || !l.Type(x).IsVector() || !l.hasAddresses(x) {
		return x
	}
	slot := l.slotFor(l.Type(x))
	size := l.Type(x).Elem().Bytes()
	for i, lane := range l.Args(x) {
		l.Store(l.Offset(slot, int64(i*size)), lane, size)
	}
	return l.Load(l.Type(x), slot, size)
}
