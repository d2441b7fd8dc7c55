package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/opt/vectorize"
)

// change is something that a programmer can do. Its edit does the same to a copy that is vectorized but never run.
type change struct {
	name    string // the same for changes that do the same
	words   string
	edit    func(*ir.Func)
	library *veclib.Library // in place of an edit
	// standsAlone keeps further changes from following it, since a milder one leads to the same.
	standsAlone bool
}

// language is what a programmer can say. A change for which it has no words is not tried.
type language struct {
	reassociate, fastMath, noErrno string
	// In these, NAME stands for what is to change.
	noAlias, inline string
	linksLibraries  bool
}

var (
	inC = language{
		reassociate: "-ffast-math (reassoc in IR)", fastMath: "-ffast-math (fast in IR)", noErrno: "-fno-math-errno",
		noAlias: "restrict on NAME (noalias in IR; only if no other pointer reaches that memory)",
		inline:  "static always_inline on NAME", linksLibraries: true,
	}
	inRust = language{
		reassociate: "the algebraic_* operations on floats (reassoc in IR)", noAlias: "a slice or a reference for NAME",
		inline: "#[inline(always)] on NAME", linksLibraries: true,
	}
	inGo = language{reassociate: "reassociate after the kernel's name"}
)

func (e *explainer) language() *language {
	switch debug := e.Func.Module.Debug; {
	case e.opts.GoPlace != nil:
		return &inGo
	case debug != nil && debug.Units[0].Language == debuginfo.LanguageRust:
		return &inRust
	}
	return &inC
}

// changesFor returns the changes that may remove the obstacle of a loop in a trial. Each list is one kind of change,
// from its mildest form on.
func (e *explainer) changesFor(t *trial, r *vectorize.LoopReport) (kinds [][]change) {
	says := e.language()
	fastMath := change{name: "fast", words: says.fastMath, edit: func(f *ir.Func) {
		dropErrno(f)
		allowOnFloats(f, ir.FastMath)
	}}
	switch r.Remedy {
	case vectorize.AllowReassociation:
		reassociate := func(f *ir.Func) { allowOnFloats(f, ir.Reassoc) }
		kinds = [][]change{{{name: "reassoc", words: says.reassociate, edit: reassociate}, fastMath}}
		if t.hasMade("errno") {
			kinds = [][]change{{fastMath}} // which may then prove to be enough by itself
		}
	case vectorize.DropErrno:
		fastMath.standsAlone = true
		kinds = [][]change{{{name: "errno", words: says.noErrno, edit: dropErrno}}, {fastMath}}
	case vectorize.ProvideVectorMath:
		kinds = [][]change{libraries(says), {fastMath}}
	case vectorize.DeclareNoOverlap:
		kinds = [][]change{e.promisesOfNoOverlap()}
	case vectorize.UseLocalVariable:
		local := change{name: "local", words: "keep the value in a local variable", edit: t.keepFixedInLocals}
		if r.Reason != vectorize.UpdatesOnePlace {
			local.words = "load the pointer or the bound into a local variable before the loop"
		}
		kinds = [][]change{{local}, e.promisesOfNoOverlap()}
	case vectorize.InlineCallee:
		kinds = [][]change{{{name: "inline", words: about(says.inline, calleeNames(r)), edit: t.inlineCallees}}}
	}
	for i := range kinds {
		kinds[i] = slices.DeleteFunc(kinds[i], func(c change) bool { return c.words == "" })
	}
	return kinds
}

func about(words string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return strings.Replace(words, "NAME", strings.Join(names, ", "), 1)
}

func allowOnFloats(f *ir.Func, flags ir.Flags) {
	for v := range ir.Value(len(f.Insts)) {
		in := f.At(v)
		isOnFloats := in.Type.IsFloat() && (in.Op.IsLanewise() || in.Op == ir.Phi) || in.Op == ir.FCmp
		if isOnFloats && in.Block != ir.NoBlock {
			in.Flags |= flags
		}
	}
}

// dropErrno turns the calls of C's math library into the operations that a front end writes under -fno-math-errno.
func dropErrno(f *ir.Func) {
	for v := range ir.Value(len(f.Insts)) {
		if f.Op(v) != ir.Call || f.At(v).Block == ir.NoBlock || f.Callee(v) == nil || f.Callee(v).Func != nil {
			continue
		}
		args := slices.Clone(f.Args(v)[1:])
		isOtherType := func(arg ir.Value) bool { return f.Type(arg) != f.Type(v) }
		in, arity := text.MathOperation(f.Callee(v).Name, f.Type(v))
		if arity > 0 && len(args) == arity && !slices.ContainsFunc(args, isOtherType) {
			flags := f.At(v).Flags & ir.FastMath
			f.Redefine(v, in.Op, args...)
			f.At(v).Sub, f.At(v).Flags = in.Sub, flags
		}
	}
}

func libraries(says *language) (changes []change) {
	for _, name := range veclib.Names() {
		if library, _ := veclib.Lookup(name); library != nil && says.linksLibraries {
			changes = append(changes, change{name: name, words: "-vector-library=" + name, library: library})
		}
	}
	return changes
}

// promisesOfNoOverlap returns the promise for each parameter that is a pointer, and then for all of them.
func (e *explainer) promisesOfNoOverlap() (changes []change) {
	const mostAlone = 6
	source := e.Func.Global.Func
	promise := func(params ...int) change {
		var names []string
		for _, i := range params {
			names = append(names, nameOfParameter(source, i))
		}
		words := about(e.language().noAlias, names)
		return change{name: words, words: words, edit: func(f *ir.Func) {
			sig := *f.Sig
			sig.Params = slices.Clone(sig.Params)
			for _, i := range params {
				sig.Params[i].Attrs |= ir.NoAlias
			}
			f.Sig = &sig
		}}
	}
	var pointers []int
	for i, param := range source.Sig.Params {
		if param.Type.IsPtr() && param.Attrs&ir.NoAlias == 0 {
			pointers = append(pointers, i)
		}
	}
	for _, i := range pointers[:min(len(pointers), mostAlone)] {
		changes = append(changes, promise(i))
	}
	if len(pointers) > 1 {
		changes = append(changes, promise(pointers...))
	}
	return changes
}

// nameOfParameter returns what the source calls a parameter, or else what the IR does.
func nameOfParameter(f *ir.Func, i int) string {
	for _, b := range f.Bindings {
		if b.Value == f.Params[i] && b.Variable.Number > 0 && b.Location.InlinedAt == nil {
			return b.Variable.Name
		}
	}
	return "%" + cmp.Or(text.Name(&f.Module.Source, f.At(f.Params[i]).Pos), "?")
}

// keepFixedInLocals gives each place that a loop accesses in every iteration a slot of its own, which the passes then
// keep in values. The slot starts with unknown contents, and they count as used wherever the function ends.
func (t *trial) keepFixedInLocals(f *ir.Func) {
	type place struct {
		address ir.Value
		t       ir.Type
	}
	slots, entry := map[place]ir.Value{}, ir.Builder{Func: f, Block: ir.Entry}
	for _, r := range t.loops {
		for _, access := range r.Fixed {
			at := place{f.Arg(access, 0), f.DataType(access)}
			if f.Op(at.address) == ir.Alloca && slots[at] == at.address {
				continue // it is fixed in the loop around this one too
			}
			if slots[at] == ir.None {
				slot := entry.Alloca(f.Type(at.address), uint64(at.t.Bytes()), 1)
				entry.Store(slot, entry.Make(ir.Opaque, at.t, f.Undef(at.t)), 1)
				useAtEnds(f, slot, at.t)
				slots[at], slots[place{slot, at.t}] = slot, slot
			}
			f.SetArg(access, 0, slots[at])
		}
	}
}

func useAtEnds(f *ir.Func, slot ir.Value, t ir.Type) {
	for b := range ir.Block(len(f.Blocks)) {
		if last := f.Terminator(b); last != ir.None && len(f.Blocks[b].Succs) == 0 {
			end := ir.Builder{Func: f, Block: b}
			end.Make(ir.Barrier, ir.Void, end.Load(t, slot, 1))
		}
	}
}

// calleeNames returns the names of a loop's callees, or nil if the body of one is not at hand.
func calleeNames(r *vectorize.LoopReport) (names []string) {
	for _, g := range r.Callees {
		switch {
		case g.Func == nil:
			return nil
		case g.Func.Subprogram != nil:
			names = append(names, g.Func.Subprogram.Name)
		default:
			names = append(names, g.Name)
		}
	}
	return names
}

// inlineCallees gives the function a module of its own, in which the functions that its loops call ask to be inlined.
func (t *trial) inlineCallees(f *ir.Func) {
	ask := func(own *ir.Signature) *ir.Signature {
		sig := *own
		sig.Attrs = sig.Attrs&^(ir.NoInline|ir.OptNone) | ir.AlwaysInline
		return &sig
	}
	original := f.Module
	f.Module = original.Extended()
	for _, r := range t.loops {
		for _, callee := range r.Callees {
			if g := *callee; g.Func != nil && g.ID != f.Global.ID {
				g.Linkage, g.Sig = ir.Internal, ask(g.Sig)
				f.Module.Globals[g.ID] = &g
			}
		}
	}
	for v := range ir.Value(len(f.Insts)) {
		if f.Op(v) != ir.Call || f.At(v).Block == ir.NoBlock {
			continue
		}
		if g := f.Callee(v); g != nil && g != original.Globals[g.ID] {
			f.At(v).Aux = f.AddSignature(ask(f.Signature(v)))
		}
	}
}
