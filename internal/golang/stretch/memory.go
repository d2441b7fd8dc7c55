package stretch

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// writesOutside reports whether an instruction writes memory that Go can see.
func (l *Loop) writesOutside(v ir.Value) bool {
	in := l.At(v)
	return in.Op.IsAccess() && in.Writes() && l.Op(analysis.Object(l.Func, l.Arg(v, 0))) != ir.Alloca
}

// keepPointers hands back where a pointer in memory would change, since the collector must be told of that.
// An append to a field stores the pointer that is there already.
func (l *Loop) keepPointers() {
	storesPointer := func(v ir.Value) bool {
		return l.Op(v) == ir.Store && l.Type(l.Arg(v, 1)).IsPtr() && l.writesOutside(v)
	}
	for _, store := range l.instructions(storesPointer) {
		address, pointer := l.Args2(store)
		l.splitAt(store, func() {
			old := l.Memory(ir.Load, l.Type(pointer), l.At(store).Align(), l.At(store).Access(), address)
			l.Check(l.Cmp(ir.EQ, old, pointer))
		})
		l.Remove(store)
	}
	l.Sweep()
}

// spellOutTransfers makes a load and a store of each copy or fill of one word. It leaves those of unknown length to
// Go, whose library is good at them.
func (l *Loop) spellOutTransfers() {
	isTransfer := func(v ir.Value) bool { return l.Op(v).IsOneOf(ir.MemCopy, ir.MemMove, ir.MemSet) }
	for _, v := range l.instructions(isTransfer) {
		to, from, length := l.Args3(v)
		switch n, isConstant := l.Uint(length); {
		case !isConstant:
			l.splitAt(v, func() { l.Check(l.Bool(false)) })
			l.obstacle = "each iteration copies or clears a slice of unknown length, which Go's library does well"
		case n <= 8 && ir.IsPow2(n) && l.writesOutside(v):
			l.splitAt(v, func() {
				word := l.Zero(ir.Int(8 * int(n))) // Go fills with nothing else
				if l.Op(v) != ir.MemSet {
					word = l.Load(l.Type(word), from, 1)
				}
				l.Store(to, word, 1)
			})
			l.Remove(v)
		}
	}
	l.Sweep()
	l.simplify()
}
