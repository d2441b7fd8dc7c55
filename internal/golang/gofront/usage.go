package gofront

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// usage is what is done with a variable, in its function and in the closures that capture it.
type usage struct {
	stores []*ssa.Store
	// isAddressed says that a pointer to it may exist, and isShared that a closure which may run at any time has it.
	isAddressed, isShared bool
}

func (u *usage) follow(address ssa.Value) {
	for _, user := range *address.Referrers() {
		switch in := user.(type) {
		case *ssa.Store:
			u.stores = append(u.stores, in)
			u.isAddressed = u.isAddressed || in.Val == address
		case *ssa.FieldAddr:
			u.follow(in)
		case *ssa.IndexAddr:
			u.follow(in)
		case *ssa.MakeClosure:
			u.isShared = u.isShared || !isOnlyCalled(in)
			for i, bound := range in.Bindings {
				if bound == address {
					u.follow(in.Fn.(*ssa.Function).FreeVars[i])
				}
			}
		case *ssa.UnOp:
		default:
			u.isAddressed = true
		}
	}
}

// isOnlyCalled reports whether a function value goes nowhere but into calls of it by its own function.
func isOnlyCalled(function ssa.Value) bool {
	return !slices.ContainsFunc(*function.Referrers(), func(user ssa.Instruction) bool {
		switch in := user.(type) {
		case *ssa.Call:
			return in.Call.Value != function || slices.Contains(in.Call.Args, function)
		case *ssa.Defer:
			return in.Call.Value != function || slices.Contains(in.Call.Args, function)
		case *ssa.Store:
			holder, ok := in.Addr.(*ssa.Alloc)
			return !ok || holder.Heap || slices.ContainsFunc(*holder.Referrers(), func(user ssa.Instruction) bool {
				load, ok := user.(*ssa.UnOp)
				return ok && !isOnlyCalled(load)
			})
		}
		return true
	})
}

// soleStore returns the store to all of a variable, if there is no other and nothing uses the variable before it.
func soleStore(declared *ssa.Alloc) *ssa.Store {
	var u usage
	u.follow(declared)
	if u.isAddressed || len(u.stores) != 1 || u.stores[0].Addr != ssa.Value(declared) {
		return nil
	}
	store := u.stores[0]
	for _, user := range *declared.Referrers() {
		if user != ssa.Instruction(store) && user.Block() != declared.Parent().Recover && !precedes(store, user) {
			return nil
		}
	}
	return store
}

// functionStore returns the sole store to a variable that holds a function, or nil.
// Such a variable needs no memory, and a call through it can be inlined.
func functionStore(declared *ssa.Alloc) *ssa.Store {
	if declared == nil {
		return nil
	}
	if _, isFunction := pointee(declared).Underlying().(*types.Signature); !isFunction {
		return nil
	}
	return soleStore(declared)
}

// precedes reports whether every way to one instruction of a function leads through another.
func precedes(first, second ssa.Instruction) bool {
	if b := first.Block(); b == second.Block() {
		return slices.Index(b.Instrs, first) < slices.Index(b.Instrs, second)
	}
	return first.Block().Dominates(second.Block())
}

func isLoad(in ssa.Instruction) (*ssa.UnOp, bool) {
	load, ok := in.(*ssa.UnOp)
	return load, ok && load.Op == token.MUL
}
