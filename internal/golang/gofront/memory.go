package gofront

import (
	"fmt"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

func pointee(v ssa.Value) types.Type { return v.Type().Underlying().(*types.Pointer).Elem() }

// address translates the instructions that find memory.
func (t *translator) address(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Alloc:
		if v.Comment == "new" || v.Comment == "makeslice" {
			t.refuse("allocation")
		}
		slot := t.newSlot(pointee(v))
		t.transfer(ir.MemSet, pointee(v), slot, t.Zero(ir.I8))
		t.variables = append(t.variables, slot)
		return scalar(slot)
	case *ssa.FieldAddr:
		return scalar(t.Offset(t.target(v.X), offsetOf(pointee(v.X).Underlying().(*types.Struct), v.Field)))
	case *ssa.IndexAddr:
		return scalar(t.element(v, v.X, v.Index, pointee(v)))
	case *ssa.Index:
		return t.read(v.Type(), t.element(v, v.X, v.Index, v.Type()))
	case *ssa.Slice:
		return t.slice(v)
	case *ssa.SliceToArrayPointer:
		parts, n := t.valueOf(v.X).parts, pointee(v).Underlying().(*types.Array).Len()
		t.check(t.CmpInt(ir.UGE, parts[lengthPart], n), fmt.Sprintf("_ = (*[%d]struct{})(make([]struct{}, x))", n), parts[lengthPart])
		return scalar(parts[dataPart])
	}
	t.refuse("the use of a map or a channel")
	return value{}
}

// target returns a pointer that is about to be followed.
func (t *translator) target(v ssa.Value) ir.Value {
	p := t.valueOf(v).parts[0]
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.FreeVar:
	default:
		if t.Op(p) != ir.Alloca {
			t.check(t.Cmp(ir.NE, p, t.Zero(pointer)), "var nowhere *int\n*nowhere = x")
		}
	}
	return p
}

func (t *translator) assign(in *ssa.Store) {
	address, root := t.target(in.Addr), t.valueOf(in.Addr).parts[0]
	for t.Op(root) == ir.PtrAdd {
		root = t.Arg(root, 0)
	}
	if holdsPointer(in.Val.Type()) && t.Op(root) != ir.Alloca {
		t.refuse("storing a pointer, a slice or a string")
	}
	t.store(in.Val.Type(), address, t.valueOf(in.Val))
}

// sequence returns the parts of a slice for anything that can be indexed, and a Go expression like it whose size is y.
func (t *translator) sequence(v ssa.Value) (parts [3]ir.Value, like string) {
	whole := func(address ir.Value, array types.Type) ([3]ir.Value, string) {
		n := array.Underlying().(*types.Array).Len()
		return [...]ir.Value{address, t.Int(ir.I64, n), t.Int(ir.I64, n)}, fmt.Sprintf("new([%d]struct{})", n)
	}
	switch own := t.valueOf(v).parts; v.Type().Underlying().(type) {
	case *types.Pointer:
		return whole(t.target(v), pointee(v))
	case *types.Array:
		return whole(own[0], v.Type())
	case *types.Slice:
		return [3]ir.Value(own), anySlice
	default:
		return [...]ir.Value{own[dataPart], own[lengthPart], own[lengthPart]}, "string(make([]byte, y))"
	}
}

const anySlice = "make([]struct{}, y)"

// index returns an integer as 64 bits, and how the statement of a fault spells it.
func (t *translator) index(v ssa.Value) (ir.Value, string) {
	x := t.number(v)
	if x.Signed {
		return goarith.Extend(&t.Builder, ir.I64, x), "x"
	}
	return goarith.Extend(&t.Builder, ir.I64, x), "uint(x)"
}

func (t *translator) element(user ssa.Instruction, of, index ssa.Value, elem types.Type) ir.Value {
	parts, _ := t.sequence(of)
	i, x := t.index(index)
	if !isWithin(of, index, user) {
		t.check(t.Cmp(ir.ULT, i, parts[lengthPart]), fmt.Sprintf("_ = %s[%s]", anySlice, x), i, parts[lengthPart])
	}
	return t.PtrAdd(parts[dataPart], i, uint64(sizes.Sizeof(elem)), ir.InBounds|ir.InSlice)
}

// isWithin reports whether an index is that of a range loop over the same slice, and is used in its body.
func isWithin(of, index ssa.Value, user ssa.Instruction) bool {
	next, ok := index.(*ssa.BinOp)
	if !ok || next.Block().Comment != "rangeindex.loop" || !next.Block().Succs[0].Dominates(user.Block()) {
		return false
	}
	insts := next.Block().Instrs
	test, ok := insts[len(insts)-1].(*ssa.If).Cond.(*ssa.BinOp)
	if !ok || test.X != index {
		return false
	}
	length, ok := test.Y.(*ssa.Call)
	if !ok {
		return false
	}
	builtin, ok := length.Call.Value.(*ssa.Builtin)
	return ok && builtin.Name() == "len" && length.Call.Args[0] == of
}

func (t *translator) slice(v *ssa.Slice) value {
	parts, like := t.sequence(v.X)
	bounds := [...]ir.Value{t.Zero(ir.I64), parts[lengthPart], parts[capacityPart]}
	forms := [...]string{"[%s:y]", "[:%s]", ""}
	if v.Max != nil {
		forms = [...]string{"[%s:y:y]", "[:%s:y]", "[:0:%s]"}
	}
	// Go checks from the last bound to the first, each against the next.
	given := [...]ssa.Value{v.Low, v.High, v.Max}
	for i := len(bounds) - 1; i >= 0; i-- {
		if given[i] == nil {
			continue
		}
		limit, operand := bounds[min(i+1, capacityPart)], anySlice
		var spelled string
		bounds[i], spelled = t.index(given[i])
		if i == capacityPart || i == lengthPart && v.Max == nil {
			operand = like
		}
		t.check(t.Cmp(ir.ULE, bounds[i], limit), "_ = "+operand+fmt.Sprintf(forms[i], spelled), bounds[i], limit)
	}
	size, rest := int64(1), t.Apply(ir.Sub, bounds[lengthPart], bounds[0])
	result := scalar(ir.None, rest)
	if s, isSlice := v.Type().Underlying().(*types.Slice); isSlice {
		size, rest = sizes.Sizeof(s.Elem()), t.Apply(ir.Sub, bounds[capacityPart], bounds[0])
		result.parts = append(result.parts, rest)
	}
	// The collector must never see a pointer to the end of an object, which only a result can show it.
	if t.out.Keeps {
		bounds[0] = t.Select(t.CmpInt(ir.EQ, rest, 0), t.Zero(ir.I64), bounds[0])
	}
	result.parts[dataPart] = t.PtrAdd(parts[dataPart], bounds[0], uint64(size), ir.InBounds)
	return result
}
