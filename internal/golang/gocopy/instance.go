package gocopy

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/weft/weft/internal/golang/gosource"
)

// maxInstances bounds the instances of a generic function. Beyond it, all type parameters get the same type.
const maxInstances = 32

// Instance is a function with a type for each of its type parameters.
type Instance []Argument

// Argument is the type that a type parameter gets. It stands for all types of its kind, which the same code serves,
// since the constraint has no methods.
type Argument struct {
	Param *types.TypeParam
	Type  types.Type
	// Kinds has the names of the reflect.Kinds that select it. It is empty if the constraint leaves no choice.
	Kinds []string
}

// numbers has the types that a generic function is compiled for. One that follows another in a row has its layout
// on the platforms that get assembly.
var numbers = [][]types.BasicKind{
	{types.Int8}, {types.Int16}, {types.Int32}, {types.Int64, types.Int},
	{types.Uint8}, {types.Uint16}, {types.Uint32}, {types.Uint64, types.Uint, types.Uintptr},
	{types.Float32}, {types.Float64}, {types.Complex64}, {types.Complex128},
}

// Instances returns those that a function is compiled for. A function without type parameters has one, which is empty.
func (s *Set) Instances(f *Function) []Instance {
	instances := []Instance{nil}
	for _, param := range f.TypeParams() {
		var longer []Instance
		for _, instance := range instances {
			for _, argument := range s.argumentsFor(param) {
				longer = append(longer, append(slices.Clone(instance), argument))
			}
		}
		instances = longer
		if len(instances) > maxInstances {
			instances = slices.DeleteFunc(instances, Instance.isMixed)
		}
	}
	if f.IsKernel {
		return instances
	}
	return slices.DeleteFunc(instances, func(in Instance) bool { return !slices.ContainsFunc(f.typeArgs, in.mayServe) })
}

// mayServe reports whether an instance may be the one for some type arguments.
func (in Instance) mayServe(args *types.TypeList) bool {
	for i := range min(len(in), args.Len()) {
		_, isOpen := types.Unalias(args.At(i)).(*types.TypeParam)
		if !isOpen && len(in[i].Kinds) > 0 && !slices.Contains(in[i].Kinds, capitalized(KindOf(args.At(i)))) {
			return false
		}
	}
	return true
}

// KindOf returns the name of a type's reflect.Kind, as its String method gives it.
func KindOf(t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return types.Typ[u.Kind()].String()
	case *types.Pointer:
		return "ptr"
	case *types.Signature:
		return "func"
	case *types.Slice:
		return "slice"
	case *types.Array:
		return "array"
	case *types.Struct:
		return "struct"
	case *types.Map:
		return "map"
	case *types.Chan:
		return "chan"
	}
	return "interface"
}

func (in Instance) isMixed() bool {
	chosen := slices.DeleteFunc(slices.Clone(in), func(a Argument) bool { return len(a.Kinds) == 0 })
	return slices.ContainsFunc(chosen, func(a Argument) bool { return !types.Identical(a.Type, chosen[0].Type) })
}

func (s *Set) argumentsFor(param *types.TypeParam) (arguments []Argument) {
	constraint := param.Constraint().Underlying().(*types.Interface)
	if constraint.NumMethods() > 0 || !CanSpell(s.Package, param.Constraint()) {
		return nil
	}
	for _, row := range numbers {
		argument := Argument{Param: param}
		for _, kind := range slices.Backward(row) {
			if t := types.Typ[kind]; types.Satisfies(t, constraint) {
				argument.Type, argument.Kinds = t, append(argument.Kinds, capitalized(t.Name()))
			}
		}
		if argument.Type != nil {
			arguments = append(arguments, argument)
		}
	}
	if len(arguments) > 0 {
		return arguments
	}
	terms := gosource.Terms(param)
	if slices.ContainsFunc(terms, func(t types.Type) bool { return !CanSpell(s.Package, t) || !isSimple(t) }) {
		return nil
	}
	if len(terms) == 1 { // as in S ~[]E
		return []Argument{{Param: param, Type: terms[0]}}
	}
	return textArguments(param, constraint, terms)
}

// isSimple reports whether a type is a string or a slice, and names no type parameter but one that gets a number.
func isSimple(t types.Type) bool {
	slice, isSlice := t.(*types.Slice)
	if !isSlice {
		return types.Identical(t, types.Typ[types.String])
	}
	switch elem := types.Unalias(slice.Elem()).(type) {
	case *types.Basic:
		return true
	case *types.TypeParam:
		return !slices.ContainsFunc(gosource.Terms(elem), isSimple) || gosource.MayBe(types.IsNumeric, elem)
	default:
		return isSimple(elem)
	}
}

// textArguments is for a constraint like ~string | ~[]byte.
func textArguments(param *types.TypeParam, constraint *types.Interface, terms []types.Type) (arguments []Argument) {
	if len(terms) != 2 || gosource.MayBe(types.IsString, terms[0]) == gosource.MayBe(types.IsString, terms[1]) {
		return nil
	}
	for _, term := range terms {
		kind := "Slice"
		if gosource.MayBe(types.IsString, term) {
			kind = "String"
		}
		if types.Satisfies(term, constraint) {
			arguments = append(arguments, Argument{param, term, []string{kind}})
		}
	}
	return arguments
}

// Name returns the words that tell an instance from the others of its function.
func (in Instance) Name() (name string) {
	for _, argument := range in {
		if len(argument.Kinds) > 0 {
			name += argument.Kinds[len(argument.Kinds)-1]
		}
	}
	return name
}

// Mention returns statements of which the last returns an instance of a function's copy.
func (s *Set) Mention(f *Function, in Instance, imports *Imports) string {
	var chosen, derived string
	var names []string
	for _, argument := range in {
		name := argument.Param.Obj().Name()
		names = append(names, name)
		alias := fmt.Sprintf("type %s = %s\n", name, imports.Spell(argument.Type))
		if len(argument.Kinds) > 0 {
			chosen += alias
		} else {
			derived += alias
		}
	}
	function := f.Name
	if receiver := f.Object.Signature().Recv(); receiver != nil {
		function = "(" + imports.Spell(receiver.Type()) + ")." + f.Name
	} else if len(in) > 0 {
		function += "[" + strings.Join(names, ", ") + "]"
	}
	return chosen + derived + "return " + function
}
