package irgen

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// laneWriter writes one computation for each of some lanes, as a programmer who unrolls by hand does.
type laneWriter struct {
	*generator
	stored, t ir.Type // in memory, and in arithmetic
	extension ir.Op
	lanes     int
	records   int  // in each array
	uniform   bool // the lanes differ in nothing but their addresses, so a loop can be rerolled
	falls     bool // the loop goes down through its arrays
	isLoop    bool
	record    ir.Value // the number of this one, as an i64
	state     []variable
	exit      ir.Block
}

// laneValue emits something for a lane.
type laneValue func(lane int) ir.Value

// straightBytes is the size of the area for arrays in each buffer. Each array touches an end of it, or lies anywhere.
const straightBytes = 4096

// GenerateStraight returns a program of like statements that stand side by side, by themselves or in a loop.
func GenerateStraight(seed uint64) *Program {
	w := laneWriter{generator: newGenerator(seed, Options{Lanes: ScalarLanes})}
	g, p, b := w.generator, w.program, &w.b
	w.stored = pick(g, OrdinaryElems...)
	w.t, w.extension = w.stored, pick(g, ir.ZExt, ir.SExt)
	if w.stored.IsInt() && w.stored.Bits() < 32 && g.oneIn(2) {
		w.t = ir.I32
	}
	w.lanes, w.isLoop = pick(g, 2, 2, 3, 4, 4, 4, 5, 6, 8, 8, 16), !g.oneIn(3)
	w.uniform, w.falls, w.records = w.isLoop && g.oneIn(2), g.oneIn(5), 1
	p.In, p.Out = w.numbers(), w.numbers()
	p.Func = g.start("f", ir.Void, nil)
	if !g.oneIn(3) {
		p.Func.Sig.Params[0].Attrs = ir.NoAlias
	}
	w.exit, w.record = b.NewBlock(), b.Zero(ir.I64)
	if w.isLoop {
		w.records = 1 + g.IntN(min(60, straightBytes/w.stored.Bytes()/w.lanes/2))
	}
	statements, finish := w.statements()
	if w.isLoop {
		g.countedLoop(w.records, w.exit, func(i ir.Value) {
			w.record = i
			if w.falls {
				w.record = b.Apply(ir.Sub, b.Int(ir.I64, int64(w.records-1)), i)
			}
			statements()
		})
	} else {
		statements()
		b.Jump(w.exit)
	}
	b.Block = w.exit
	finish()
	b.Return()
	return p
}

// numbers returns a buffer. Its floats are small multiples of a quarter, so that their sums are exact.
func (w *laneWriter) numbers() (data []byte) {
	if w.stored.IsInt() {
		return w.noise(straightBytes)
	}
	for len(data) < straightBytes {
		x := float64(w.IntN(33)-16) / 4
		if w.stored == ir.Float {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(x)))
		} else {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
	}
	return data
}

// statements returns what emits the body, and what emits the uses of its results.
func (w *laneWriter) statements() (body, finish func()) {
	var bodies, finishes []func()
	for range pick(w.generator, 1, 1, 2) {
		body, finish := pick(w.generator, w.stores, w.stores, w.stores, w.carry, w.sums, w.build)()
		bodies, finishes = append(bodies, body), append(finishes, finish)
	}
	all := func(steps []func()) func() {
		return func() {
			for _, step := range steps {
				step()
			}
		}
	}
	return all(bodies), all(finishes)
}

// laneOrder returns the order in which the lanes are written down.
func (w *laneWriter) laneOrder() []int {
	order := w.Perm(w.lanes)
	if !w.oneIn(5) {
		slices.Sort(order)
	}
	return order
}

// stores computes and stores lane by lane, or computes all lanes first.
func (w *laneWriter) stores() (body, finish func()) {
	value, address, order, waits := w.expression(3), w.places(w.out), w.laneOrder(), w.oneIn(2)
	seen := w.newVariable(w.b.Zero(w.t))
	watched := pick(w.generator, -1, -1, w.IntN(w.lanes))
	body = func() {
		values := make([]ir.Value, w.lanes)
		store := func(lane int) { w.storeAt(address(lane), w.b.Cast(ir.Trunc, w.stored, values[lane])) }
		for _, lane := range order {
			values[lane] = value(lane)
			if lane == watched {
				w.set(seen, w.b.Apply(w.add(), values[lane], values[lane]))
			}
			if !waits {
				store(lane)
			}
		}
		for _, lane := range order {
			if waits {
				store(lane)
			}
		}
	}
	return body, func() { w.keep(w.get(seen)) }
}

// carry updates a variable for each lane from those of the iteration before.
func (w *laneWriter) carry() (body, finish func()) {
	state, start := make([]variable, w.lanes), w.IntN(8)
	for lane := range state {
		state[lane] = w.newVariable(w.loadElement(w.b.Offset(w.in, int64((start+lane)*w.stored.Bytes()))))
	}
	w.state = state
	term, order := w.expression(2), w.laneOrder()
	body = func() {
		next := make([]ir.Value, w.lanes)
		for _, lane := range order {
			next[lane] = w.bounded(w.b.Apply(w.add(), w.get(state[lane]), term(lane)))
		}
		for lane, v := range state {
			w.set(v, next[lane])
		}
	}
	return body, func() {
		for _, v := range state {
			w.keep(w.get(v))
		}
	}
}

// sums adds the lanes to one sum, or each to its own. Several are mostly combined at the end.
func (w *laneWriter) sums() (body, finish func()) {
	op, flags, term := pick(w.generator, ir.Add, ir.Add, ir.Xor, ir.SMax, ir.UMin), ir.Flags(0), w.expression(2)
	if w.t.IsFloat() {
		op = ir.FAdd
		if w.oneIn(2) {
			flags, term = ir.Reassoc, w.loads(w.in)
		}
	}
	sums, combines := make([]variable, pick(w.generator, 1, w.lanes)), !w.oneIn(4)
	for i := range sums {
		sums[i] = w.newVariable(w.number())
	}
	body = func() {
		for lane := range w.lanes {
			sum := sums[lane%len(sums)]
			w.set(sum, w.b.ApplyFlags(op, flags, w.get(sum), term(lane)))
		}
	}
	return body, func() {
		total := w.get(sums[0])
		for _, sum := range sums[1:] {
			total = w.b.ApplyFlags(op, flags, total, w.get(sum))
		}
		w.keep(total)
		if !combines {
			w.keep(w.get(pick(w.generator, sums...)))
		}
	}
}

// build puts the lanes in a vector, one by one.
func (w *laneWriter) build() (body, finish func()) {
	value, order, t := w.expression(2), w.laneOrder(), ir.Vector(w.lanes, w.t)
	last := w.newVariable(w.b.Zero(t))
	body = func() {
		x := w.b.Undef(t)
		for _, lane := range order {
			x = w.b.InsertAt(x, value(lane), lane)
		}
		w.set(last, x)
	}
	return body, func() { w.keep(w.get(last)) }
}
