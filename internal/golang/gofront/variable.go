package gofront

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/gocopy"
	"github.com/weft/weft/internal/ir"
)

// Variable is one that is declared outside a loop, and a field of the struct that the loop's code gets.
type Variable struct {
	Object *types.Var
	// ByAddress says that the field points at it. Otherwise the field has its value, which is to be copied back if it
	// Changes.
	ByAddress, Changes bool
	// IsResult says that it changes and holds a pointer. The code then writes it to a second struct as well, from which
	// Go takes it: the compiler's escape analysis would take it to point wherever any field of the first does.
	IsResult bool
}

// variable is one that the translation has met.
type variable struct {
	Variable
	of      types.Type // in this instance
	field   ir.Value   // its address in the struct, a PtrAdd whose offset is set last
	result  ir.Value   // likewise in the second struct, if it is a result
	address ir.Value   // that the code uses: of a slot, or the one in the field
	initial value      // unless it goes by address
}

// outside returns a value that is computed before the loop.
func (t *translator) outside(a *activation, v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.FreeVar, *ssa.Phi:
		declared := declarationOf(v)
		if store := functionStore(declared); store != nil && isStatic(store.Val) {
			return value{alias: &alias{value: store.Val, home: a}}
		}
		return t.variableAt(v, declared)
	case *ssa.MakeClosure:
		return value{closure: &closure{v.Fn.(*ssa.Function), v.Bindings, a}}
	case *ssa.ChangeType:
		return t.valueIn(a, v.X)
	}
	t.leave("a call of a function value")
	return value{}
}

func isStatic(function ssa.Value) bool {
	switch v := function.(type) {
	case *ssa.ChangeType:
		return isStatic(v.X)
	case *ssa.Function, *ssa.MakeClosure:
		return true
	}
	return false
}

// declarationOf returns the Alloc that the address of a variable comes from, or nil if that is not one.
func declarationOf(address ssa.Value) *ssa.Alloc {
	free, isFree := address.(*ssa.FreeVar)
	if !isFree || free.Parent().Parent() == nil {
		declared, _ := address.(*ssa.Alloc)
		return declared
	}
	for in := range instructionsOf(free.Parent().Parent()) {
		if made, ok := in.(*ssa.MakeClosure); ok && made.Fn == ssa.Value(free.Parent()) {
			return declarationOf(made.Bindings[slices.Index(free.Parent().FreeVars, free)])
		}
	}
	return nil
}

// variableAt returns the address of a local variable, which Go must be able to name at the marker.
func (t *translator) variableAt(address ssa.Value, declared *ssa.Alloc) value {
	name := address.Name()
	switch v := address.(type) {
	case *ssa.Alloc:
		name = v.Comment
	case *ssa.Phi:
		name = v.Comment
	}
	object := t.lookUp(name)
	if object == nil || object.Pos() != address.Pos() {
		t.leaveWith("rename one of the two", "the use of a variable %s that another hides", name)
	}
	if t.variables[object] == nil {
		var u usage
		if declared != nil {
			u.follow(declared)
		}
		// A copy in the struct serves as long as nothing else can see the variable while the code runs.
		isPrivate := declared != nil && !u.isAddressed && (!u.isShared || soleStore(declared) != nil)
		of := pointee(address)
		v := t.addVariable(object, of, !isPrivate || t.layoutOf(of).isBulky)
		if isPrivate && v.ByAddress {
			t.privateTags[v.address] = ir.AliasTag(len(t.Module.AliasTags))
			t.Module.AliasTags = append(t.Module.AliasTags, ir.AliasNode{Name: name})
		}
	}
	return scalar(t.variables[object].address)
}

func (t *translator) lookUp(name string) *types.Var {
	_, found := t.Package.Types.Scope().Innermost(t.marker.Pos()).LookupParent(name, t.marker.Pos())
	object, _ := found.(*types.Var)
	return object
}

func (t *translator) global(g *ssa.Global) value {
	object, _ := g.Object().(*types.Var)
	switch {
	case t.layoutOf(pointee(g)).size == 0: // such as binary.LittleEndian
		return scalar(t.literal(" "))
	case object == nil || !gocopy.CanName(t.Package, object) || t.FileOf(object.Pos()) == nil:
		t.leave("the use of %s, which another package keeps to itself", g.RelString(nil))
	case !t.RelyOn(t.FileOf(object.Pos())):
		t.leave("the use of %s, which depends on the platform", g.Name())
	case t.Owns(object.Pkg()) && t.lookUp(g.Name()) != object:
		t.leaveWith("rename one of the two", "the use of a variable %s that another hides", g.Name())
	}
	if t.variables[object] == nil {
		t.addVariable(object, pointee(g), true)
	}
	return scalar(t.variables[object].address)
}

func (t *translator) addVariable(object *types.Var, of types.Type, byAddress bool) *variable {
	if !gocopy.CanSpell(t.Package, object.Type()) {
		const remedy = "declare its type at the top level of the package"
		t.leaveWith(remedy, "the use of %s, whose type cannot be named", object.Name())
	}
	defer t.in(ir.Entry)()
	v := &variable{Variable: Variable{Object: object, ByAddress: byAddress}, of: of}
	v.field = t.PtrAdd(t.Params[0], t.Zero(ir.I64), 1, 0)
	if byAddress {
		v.address = t.Memory(ir.Load, pointer, 8, ir.Access{Tag: pointerTag}, v.field)
	} else {
		v.initial, v.address = t.read(of, v.field), t.newSlot(of)
		t.storeLocal(of, v.address, v.initial)
	}
	t.variables[object], t.met = v, append(t.met, v)
	return v
}

// writeBack notes the variables that change at the start of each iteration, and writes those values on handing back.
func (t *translator) writeBack() {
	for _, write := range t.writes {
		for _, v := range t.met {
			isLive := t.At(write).Block != ir.NoBlock
			v.Changes = v.Changes || isLive && !v.ByAddress && t.rootOf(t.Arg(write, 0)) == v.address
		}
	}
	for _, v := range t.met {
		if !v.Changes {
			continue
		}
		t.Block = t.Head()
		noted := t.read(v.of, v.address)
		t.Block = t.Back()
		for i, l := range t.leavesOf(v.of) {
			if l.room > 0 {
				settled := t.settled(noted.parts[i], noted.parts[i+l.room])
				noted.parts[i] = t.Select(t.Cmp(ir.EQ, noted.parts[i], v.initial.parts[i]), noted.parts[i], settled)
			}
		}
		t.storeLocal(v.of, v.field, noted)
		v.IsResult = t.layoutOf(v.of).hasPointers
		if v.IsResult {
			v.result = t.PtrAdd(t.Params[1], t.Zero(ir.I64), 1, 0)
			t.storeLocal(v.of, v.result, noted)
		}
	}
}

// settled returns the pointer of a slice or a string as the collector may see it. That of one without room may have
// moved to the end of its object, which is the start of another.
func (t *translator) settled(data, room ir.Value) ir.Value {
	mayBePast := t.Apply(ir.And, t.CmpInt(ir.EQ, room, 0), t.Cmp(ir.NE, data, t.Zero(pointer)))
	return t.Select(mayBePast, t.literal(" "), data)
}

func (t *translator) listVariables() {
	for _, v := range t.met {
		if t.At(v.field).Block != ir.NoBlock {
			t.out.Variables = append(t.out.Variables, v.Variable)
		}
	}
}

// placeVariables gives the fields their offsets.
func (t *translator) placeVariables(state []Variable) {
	offset := int64(8) // past the count
	for _, field := range state {
		size, align := int64(8), int64(8)
		if !field.ByAddress {
			l := t.layoutOf(t.typeOfVariable(field.Object))
			size, align = l.size, l.align
		}
		offset = ir.AlignUp(offset, align)
		if v := t.variables[field.Object]; v != nil {
			t.SetArg(v.field, 1, t.Int(ir.I64, offset))
			if v.IsResult {
				t.SetArg(v.result, 1, t.Int(ir.I64, offset))
			}
		}
		offset += size
	}
	t.stateBytes = offset
}

// typeOfVariable returns the type of a local variable in this instance, which may have no use for it.
func (t *translator) typeOfVariable(object *types.Var) types.Type {
	if v := t.variables[object]; v != nil {
		return v.of
	}
	for in := range instructionsOf(outermostOf(t.marker.Parent())) {
		if declared, ok := in.(*ssa.Alloc); ok && declared.Pos() == object.Pos() && declared.Comment == object.Name() {
			return pointee(declared)
		}
	}
	ir.Refuse(ir.Pos(object.Pos()), "the variable %s is missing from an instance", object.Name())
	return nil
}
