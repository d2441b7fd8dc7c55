package irgen

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// The objects of an aliasing program are arrays of a few words, so that two accesses often meet.
const (
	objectWords = 4
	wordBytes   = 4
)

// The type tags of an aliasing program. An access without one may meet both types.
const (
	rootTag ir.AliasTag = iota + 1
	intTag
	floatTag
)

// aliasing writes a program whose result depends on which of its accesses meet.
type aliasing struct {
	*generator
	pointers []ir.Value // each to objectWords words, all of which have values
	cells    []ir.Value // each holds one of the pointers
	unions   []ir.Value // each to a word that holds an int or a float
	digest   variable   // mixes in every value that is loaded
}

// GenerateAliasing returns a program of loads and stores in branches and nested loops. Its pointers lead to locals,
// a global, a noalias parameter and the output, directly and through selects, phis, memory, integers and calls.
func GenerateAliasing(seed uint64) *Program {
	a := aliasing{generator: newGenerator(seed, Options{Lanes: ScalarLanes})}
	p, b := a.program, &a.b
	p.Module.AliasTags = []ir.AliasNode{{}, {Name: "root"}, {Name: "int", Parent: rootTag}, {Name: "float", Parent: rootTag}}
	p.In, p.Out = a.noise(Align), a.noise(Align)
	p.Func = a.start("f", ir.Void, nil)
	if a.oneIn(2) {
		p.Func.Sig.Params[1].Attrs = ir.NoAlias
	}
	a.digest = a.newVariable(b.Zero(ir.I32))
	objects := a.newObjects()
	for range 2 + a.IntN(6) {
		a.statement()
	}
	for _, object := range objects {
		for i := range objectWords {
			a.keep(b.Load(ir.I32, b.Offset(object, int64(i*wordBytes)), wordBytes))
		}
	}
	a.keep(a.get(a.digest))
	b.Return()
	return p
}

// newObjects makes what the pointers lead to, and returns the objects that lie outside the output.
func (a *aliasing) newObjects() (objects []ir.Value) {
	const size = objectWords * wordBytes
	b, pointer := &a.b, a.b.Type(a.in)
	global := a.program.Module.AddGlobal(&ir.Global{
		Name: "global", Linkage: ir.Internal, Align: size, Type: ir.Vector(objectWords, ir.I32), Init: &ir.Data{},
	})
	objects = []ir.Value{b.Symbol(global), b.Alloca(pointer, size, wordBytes), b.Alloca(pointer, size, wordBytes)}
	for _, object := range objects {
		for i := range objectWords {
			b.Store(b.Offset(object, int64(i*wordBytes)), a.inputWord(), wordBytes)
		}
	}
	a.pointers = append(slices.Clone(objects), a.out, b.Offset(a.out, wordBytes))

	// The two cells may be one, and so may the two unions.
	const cellBytes = 8
	cells, unions := b.Alloca(pointer, 2*cellBytes, cellBytes), b.Offset(a.out, 2*size)
	a.cells = []ir.Value{cells, b.PtrAdd(cells, a.hidden(ir.I64, a.IntN(2)), cellBytes, ir.InBounds)}
	a.unions = []ir.Value{unions, b.PtrAdd(unions, a.hidden(ir.I64, a.IntN(2)), wordBytes, ir.InBounds)}
	for _, cell := range a.cells {
		b.Store(cell, a.out, cellBytes)
	}
	return objects
}

func (a *aliasing) inputWord() ir.Value {
	return a.b.Load(ir.I32, a.b.Offset(a.in, int64(wordBytes*a.IntN(Align/wordBytes))), wordBytes)
}

func (a *aliasing) statement() {
	choices := []func(){a.read, a.write, a.update, a.update, a.derive, a.publish, a.changeType, a.overwrite}
	if a.depth < maxDepth {
		choices = append(choices, a.branch, a.loop, a.loop, a.nest)
	}
	pick(a.generator, choices...)()
}

// block emits a few statements, and then forgets the pointers that they define.
func (a *aliasing) block() {
	pointers := len(a.pointers)
	a.depth++
	for range 1 + a.IntN(3) {
		a.statement()
	}
	a.depth--
	a.pointers = a.pointers[:pointers]
}

func (a *aliasing) coin() ir.Value {
	return a.b.CmpInt(ir.NE, a.b.ApplyInt(ir.And, pick(a.generator, a.get(a.digest), a.inputWord()), 1), 0)
}

func (a *aliasing) branch() { a.when(a.coin(), a.block, pick(a.generator, nil, a.block)) }

func (a *aliasing) repeat(body func()) {
	a.countedLoop(a.IntN(objectWords+1), a.b.NewBlock(), func(i ir.Value) {
		a.indices = append(a.indices, i)
		body()
	})
}

func (a *aliasing) loop() { a.repeat(a.block) }

// nest reads a word in an outer loop, and writes it in an inner one.
func (a *aliasing) nest() {
	address := a.word(a.pointer())
	a.depth++
	a.repeat(func() {
		a.mix(a.load(address))
		a.repeat(func() {
			a.store(address, a.b.Apply(ir.Add, a.load(address), a.inputWord()))
			if a.oneIn(3) {
				a.block()
			}
		})
	})
	a.depth--
}

func (a *aliasing) pointer() ir.Value { return pick(a.generator, a.pointers...) }

// word returns the address of one of an object's words.
func (a *aliasing) word(object ir.Value) ir.Value {
	switch {
	case len(a.indices) > 0 && a.oneIn(3):
		return a.b.PtrAdd(object, pick(a.generator, a.indices...), wordBytes, ir.InBounds)
	case a.oneIn(3):
		return a.b.PtrAdd(object, a.hidden(ir.I64, a.IntN(2)), wordBytes, ir.InBounds)
	}
	return a.b.Offset(object, int64(wordBytes*pick(a.generator, 0, 0, 1)))
}

func (a *aliasing) load(address ir.Value) ir.Value {
	return a.b.Memory(ir.Load, ir.I32, wordBytes, ir.Access{Tag: pick(a.generator, 0, intTag)}, address)
}

func (a *aliasing) store(address, x ir.Value) {
	a.b.Memory(ir.Store, ir.Void, wordBytes, ir.Access{Tag: pick(a.generator, 0, intTag)}, address, x)
}

func (a *aliasing) mix(x ir.Value) {
	const oddFactor = 31
	a.set(a.digest, a.b.Apply(ir.Add, a.b.ApplyInt(ir.Mul, a.get(a.digest), oddFactor), x))
}

func (a *aliasing) newWord() ir.Value { return pick(a.generator, a.get(a.digest), a.inputWord()) }

func (a *aliasing) read() { a.mix(a.load(a.word(a.pointer()))) }

func (a *aliasing) write() { a.store(a.word(a.pointer()), a.newWord()) }

func (a *aliasing) update() {
	address := a.word(a.pointer())
	a.store(address, a.b.Apply(ir.Add, a.load(address), a.newWord()))
}

// overwrite stores a word, stores through a new pointer that may lead to it, and loads the word again.
func (a *aliasing) overwrite() {
	object := a.pointer()
	a.store(object, a.inputWord())
	a.store(a.word(a.disguised(object)), a.newWord())
	a.mix(a.load(object))
}

func (a *aliasing) derive() { a.pointers = append(a.pointers, a.disguised(a.pointer())) }

func (a *aliasing) publish() { a.b.Store(pick(a.generator, a.cells...), a.pointer(), 1) }

// disguised returns a pointer that may be p, by a way that hides it.
func (a *aliasing) disguised(p ir.Value) ir.Value {
	b, t := &a.b, a.b.Type(p)
	switch a.IntN(5) {
	case 0:
		return b.Select(a.coin(), p, a.pointer())
	case 1:
		chosen := a.newVariable(a.out)
		a.set(chosen, a.pointer())
		a.when(a.coin(), func() { a.set(chosen, p) }, nil)
		return a.get(chosen)
	case 2:
		b.Store(pick(a.generator, a.cells...), p, 1)
		return b.Load(t, pick(a.generator, a.cells...), 1)
	case 3:
		return b.Cast(ir.IntToPtr, t, b.Apply(ir.Add, b.Cast(ir.PtrToInt, ir.I64, p), a.hidden(ir.I64, 0)))
	}
	return b.Call(a.identity().Sig, b.Symbol(a.identity()), a.in, a.out, p)
}

// identity returns a function that returns its last argument.
func (a *aliasing) identity() *ir.Global {
	const name = "identity"
	if a.program.Module.Lookup(name) == nil {
		callee, t := generator{program: a.program}, a.b.Type(a.in)
		f := callee.start(name, t, []ir.Type{t})
		f.Global.Linkage, f.Sig.Attrs = ir.Internal, pick(a.generator, 0, ir.NoInline)
		callee.b.Return(f.Params[2])
	}
	return a.program.Module.Lookup(name)
}

// changeType stores an int and then a float to what may be one word, which then has the last type, as in C. A load
// without a tag sees that store. The closing stores have none either, so no order of the tagged ones can be seen.
func (a *aliasing) changeType() {
	b, first, second := &a.b, pick(a.generator, a.unions...), pick(a.generator, a.unions...)
	b.Memory(ir.Store, ir.Void, wordBytes, ir.Access{Tag: intTag}, first, a.newWord())
	b.Memory(ir.Store, ir.Void, wordBytes, ir.Access{Tag: floatTag}, second, b.Float(ir.Float, float64(a.IntN(9))))
	a.mix(b.Load(ir.I32, first, wordBytes))
	b.Store(first, a.newWord(), wordBytes)
	b.Store(second, a.newWord(), wordBytes)
}
