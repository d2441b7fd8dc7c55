package gofront

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/golang/stretch"
	"github.com/weft/weft/internal/ir"
)

func (t *translator) builtin(name string, call *ssa.Call) value {
	switch args := call.Call.Args; name {
	case "ssa:deferstack":
		return scalar(t.Zero(pointer))
	case "ssa:wrapnilchk":
		return scalar(t.target(args[0]))
	case "len":
		return scalar(t.sequence(args[0]).length)
	case "cap":
		return scalar(t.sequence(args[0]).capacity)
	case "min", "max":
		return t.extreme(name == "min", args)
	case "real":
		return scalar(t.valueOf(args[0]).parts[0])
	case "imag":
		return scalar(t.valueOf(args[0]).parts[1])
	case "complex":
		return scalar(t.number(args[0]).Value, t.number(args[1]).Value)
	case "copy", "clear":
		return t.fill(args)
	case "append":
		return t.append(args[0], args[1])
	case "Add":
		return scalar(t.PtrAdd(t.valueOf(args[0]).parts[0], t.index(args[1]), 1, 0))
	case "Slice", "String":
		return t.view(args[0], args[1], call.Type())
	case "SliceData", "StringData":
		s := t.sequence(args[0])
		return scalar(t.settled(s.data, s.capacity))
	}
	t.leave("a call of %s", name)
	return value{}
}

func (t *translator) extreme(least bool, args []ssa.Value) value {
	if is(types.IsString, args[0].Type()) {
		t.leave("the least or the greatest of strings")
	}
	x := t.number(args[0])
	for _, arg := range args[1:] {
		x.Value = goarith.Extreme(&t.Builder, least, x, t.number(arg).Value)
	}
	return scalar(x.Value)
}

// writableElement returns the type of the elements of a slice that is about to be written.
func (t *translator) writableElement(v ssa.Value) types.Type {
	slice, ok := v.Type().Underlying().(*types.Slice)
	if !ok {
		t.leave("the use of a map or a channel")
	}
	if t.layoutOf(slice.Elem()).hasPointers {
		t.leave("a store of a pointer, which the collector must see")
	}
	return slice.Elem()
}

// fill is copy, or with one argument clear.
func (t *translator) fill(args []ssa.Value) value {
	size := t.layoutOf(t.writableElement(args[0])).size
	to := t.sequence(args[0])
	op, from, n := ir.MemSet, t.Zero(ir.I8), to.length
	if len(args) == 2 {
		source := t.sequence(args[1])
		op, from, n = ir.MemMove, source.data, t.Apply(ir.UMin, n, source.length)
	}
	t.writes = append(t.writes, t.Memory(op, ir.Void, 1, ir.Access{}, to.data, from, t.ApplyInt(ir.Mul, n, size)))
	return scalar(n)
}

// mostAppended bounds the elements that an append stores one by one.
const mostAppended = 16

// append hands back if the slice must grow.
func (t *translator) append(slice, more ssa.Value) value {
	elem := t.writableElement(slice)
	size := t.layoutOf(elem).size
	to, from := t.sequence(slice), t.sequence(more)
	n, isConstant := t.Sint(from.length)
	if isConstant && n == 0 {
		return t.valueOf(slice)
	}
	length := t.Apply(ir.Add, to.length, from.length)
	// The vectorizer knows a check of the last index, as it does that of any other.
	fits := t.Cmp(ir.ULE, length, to.capacity)
	if isConstant {
		fits = t.Cmp(ir.ULT, t.ApplyInt(ir.Add, to.length, n-1), to.capacity)
	}
	guard := stretch.Guard{Checks: []ir.Value{t.Check(fits)}, Limits: []ir.Value{to.capacity}}
	end := t.guarded(to.data, to.length, size, guard)
	if isConstant && n <= mostAppended {
		var values []value // all are read first, since they may lie where they go
		for i := range n {
			values = append(values, t.load(elem, t.Offset(from.data, i*size)))
		}
		for i, v := range values {
			t.store(elem, t.Offset(end, int64(i)*size), v)
		}
	} else {
		bytes := t.ApplyInt(ir.Mul, from.length, size)
		t.writes = append(t.writes, t.Memory(ir.MemMove, ir.Void, 1, ir.Access{}, end, from.data, bytes))
	}
	return scalar(to.data, length, to.capacity)
}

// view is unsafe.Slice or unsafe.String.
func (t *translator) view(start, count ssa.Value, of types.Type) value {
	const mostBytes = 1 << 40 // which cannot reach the end of the address space
	data, n := t.valueOf(start).parts[0], t.index(count)
	t.Check(t.CmpInt(ir.ULT, n, mostBytes/max(1, t.layoutOf(pointee(start)).size)))
	t.Check(t.Cmp(ir.NE, data, t.Zero(pointer)))
	if is(types.IsString, of) {
		return scalar(data, n)
	}
	return scalar(data, n, n)
}
