package gofront

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

var sizes = types.SizesFor("gc", "amd64") // which arm64 shares

var pointer = ir.Ptr(0, 64)

// value is what an ssa.Value is in IR.
type value struct {
	// parts are its scalars in the order of memory or, if it is bulky, the address of a copy that never changes.
	parts   []ir.Value
	members []value // of a tuple
	closure *closure
	alias   *alias
}

func scalar(parts ...ir.Value) value { return value{parts: parts} }

// Without package unsafe, a store of a number changes no pointer, and no length or capacity.
const (
	numberTag ir.AliasTag = iota + 1
	pointerTag
	lengthTag
)

var aliasTags = []ir.AliasNode{numberTag: {Name: "number"}, pointerTag: {Name: "pointer"}, lengthTag: {Name: "length"}}

// leaf is a scalar within a type.
type leaf struct {
	t      ir.Type
	offset int64
	tag    ir.AliasTag
	// room is, for the pointer of a slice or a string, how many leaves later its capacity or length is.
	room int
}

// layout is how a type lies in memory.
type layout struct {
	size, align int64
	offsets     []int64 // of a struct's fields
	hasPointers bool
	// isBulky says that it holds an array or has many leaves, and so stays in memory. Only other types list leaves.
	isBulky bool
	leaves  []leaf
}

// Limits on a value that is kept in scalars, and on a variable.
const (
	maxLeaves = 16
	maxSlot   = 1 << 16
)

// layoutOf also notes that the code relies on the layout.
func (t *translator) layoutOf(of types.Type) *layout {
	if !slices.Contains(t.out.Types, of) {
		t.out.Types = append(t.out.Types, of)
	}
	return t.lay(of)
}

func (p *Program) lay(of types.Type) *layout {
	of = of.Underlying()
	if p.layouts[of] == nil {
		p.layouts[of] = p.layAnew(of)
	}
	return p.layouts[of]
}

func (p *Program) layAnew(of types.Type) *layout {
	const huge = 1 << 56 // where sizes saturate, far beyond what Go takes
	word, length := leaf{t: pointer, tag: pointerTag}, leaf{t: ir.I64, tag: lengthTag}
	switch u := of.(type) {
	case *types.Array:
		elem := p.lay(u.Elem())
		size := min(u.Len(), huge/max(1, elem.size)) * elem.size
		return &layout{size: size, align: elem.align, hasPointers: elem.hasPointers && size > 0, isBulky: size > 0}
	case *types.Struct:
		l := p.layStruct(u)
		l.size = min(l.size, huge)
		return l
	case *types.Slice:
		word.room = 2
		return inRow(word, length, length)
	case *types.Interface:
		return inRow(word, word)
	case *types.Basic:
		u = types.Default(u).(*types.Basic)
		switch {
		case is(types.IsString, u):
			word.room = 1
			return inRow(word, length)
		case is(types.IsBoolean, u):
			return inRow(leaf{t: ir.I1, tag: numberTag})
		case is(types.IsInteger, u):
			return inRow(leaf{t: ir.Int(8 * int(sizes.Sizeof(u))), tag: numberTag})
		case is(types.IsFloat, u):
			return inRow(floatLeaf(sizes.Sizeof(u)))
		case is(types.IsComplex, u):
			return inRow(floatLeaf(sizes.Sizeof(u)/2), floatLeaf(sizes.Sizeof(u)/2))
		}
	}
	return inRow(word)
}

func floatLeaf(bytes int64) leaf {
	if bytes == 4 {
		return leaf{t: ir.Float, tag: numberTag}
	}
	return leaf{t: ir.Double, tag: numberTag}
}

// inRow returns the layout of some leaves of one size.
func inRow(leaves ...leaf) *layout {
	each := int64(leaves[0].t.Bytes())
	for i := range leaves {
		leaves[i].offset = int64(i) * each
	}
	return &layout{size: each * int64(len(leaves)), align: each, hasPointers: leaves[0].t == pointer, leaves: leaves}
}

func (p *Program) layStruct(s *types.Struct) *layout {
	l, endsEmpty := &layout{align: 1}, false
	for field := range s.Fields() {
		own := p.lay(field.Type())
		offset := ir.AlignUp(l.size, own.align)
		l.offsets, l.size, l.align = append(l.offsets, offset), offset+own.size, max(l.align, own.align)
		l.hasPointers, l.isBulky, endsEmpty = l.hasPointers || own.hasPointers, l.isBulky || own.isBulky, own.size == 0
		for _, scalar := range own.leaves {
			scalar.offset += offset
			l.leaves = append(l.leaves, scalar)
		}
	}
	if endsEmpty && l.size > 0 {
		l.size++ // so that the address of the last field lies within the struct
	}
	l.size = ir.AlignUp(l.size, l.align)
	if l.isBulky || len(l.leaves) > maxLeaves {
		l.isBulky, l.leaves = true, nil
	}
	return l
}

func is(info types.BasicInfo, t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isSigned(t types.Type) bool { return is(types.IsInteger, t) && !is(types.IsUnsigned, t) }

func (t *translator) leavesOf(of types.Type) []leaf { return t.layoutOf(of).leaves }

func (t *translator) typeOf(number types.Type) ir.Type { return t.leavesOf(number)[0].t }

func (t *translator) number(v ssa.Value) goarith.Number {
	t.layoutOf(v.Type())
	return goarith.Number{Value: t.valueOf(v).parts[0], Signed: isSigned(v.Type())}
}

func (t *translator) newSlot(of types.Type) ir.Value {
	l := t.layoutOf(of)
	if l.size > maxSlot {
		t.leave("a value of more than %d bytes", maxSlot)
	}
	return t.Alloca(pointer, uint64(max(1, l.size)), int(l.align))
}

// field returns a member of a struct.
func (t *translator) field(of types.Type, v value, i int) value {
	l, s := t.layoutOf(of), of.Underlying().(*types.Struct)
	if l.isBulky {
		return t.read(s.Field(i).Type(), t.Offset(v.parts[0], l.offsets[i]))
	}
	first := 0
	for earlier := range i {
		first += len(t.leavesOf(s.Field(earlier).Type()))
	}
	return scalar(v.parts[first:][:len(t.leavesOf(s.Field(i).Type()))]...)
}
