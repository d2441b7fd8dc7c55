package stretch

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// This file makes a second function of a nest, for package nest to tile. It runs all the iterations that remain, or
// none. Nothing bounds it yet, and its checks undo nothing, so it is of use only once it is tiled: the checks are then
// proved before it starts, and it pauses between tiles.
//
//	header:  if the loop's condition fails, write the variables and return
//	         ... one iteration, whose checks all return at once ...
//	         go to header

// wholeNest returns that function, in a module of its own. It returns nil for a loop that could not be tiled.
func (l *Loop) wholeNest() *ir.Func {
	isPrivateStore := func(v ir.Value) bool { return l.At(v).Writes() && v != l.anchor && !l.writesOutside(v) }
	if l.outermost().Innermost || len(l.instructions(isPrivateStore)) > 0 { // the frame does not outlast a pause
		return nil
	}
	whole := &Loop{anchor: l.anchor, done: l.done, target: l.target}
	whole.Builder = ir.Builder{Func: copyWithModule(l.Func), Pos: l.Pos}
	if !whole.keepOneWayBack() {
		return nil
	}
	whole.Remove(whole.anchor)
	whole.Sweep()
	o := whole.optimizer()
	o.Simplify()
	o.SimplifyBranches()
	o.RotateLoops()
	o.Simplify()
	whole.cfg.Compute(whole.Func)
	whole.loops.Compute(whole.Func, &whole.cfg)
	if len(whole.loops.All) == 0 || !affine.IsPlain(whole.Func, &whole.loops.All[0]) {
		return nil
	}
	return whole.Func
}

func copyWithModule(f *ir.Func) (copied *ir.Func) {
	own := &ir.Module{Types: f.Module.Types, Source: f.Module.Source, AliasTags: f.Module.AliasTags}
	for _, original := range f.Module.Globals {
		if g := own.AddGlobal(new(*original)); g.Func == f {
			copied = new(ir.Func)
			copied.CopyFrom(f)
			g.Func, copied.Module, copied.Global = copied, own, g
		}
	}
	return copied
}

// keepOneWayBack leaves only the first test of an iteration to write the variables back, which is the loop's condition.
// It reports false if something is done before that.
func (l *Loop) keepOneWayBack() bool {
	loop, head := l.outermost(), l.Head()
	exits := loop.Exits(l.Func, nil)
	if len(exits) < 2 || exits[0].From != head || l.Op(l.Terminator(head)) != ir.CondBr {
		return false
	}
	test := l.Succ(head, 1-exits[0].Index)
	hasEffect := func(v ir.Value) bool { return l.At(v).Writes() }
	if exits[1].From != test || slices.ContainsFunc(l.Blocks[test].Insts, hasEffect) {
		return false
	}
	l.SetArg(l.Terminator(head), 0, l.Bool(exits[0].Index == 1))
	for _, exit := range exits[2:] {
		l.Block = l.NewLabel()
		Pauses{}.Decline(&l.Builder)
		l.Redirect(exit.From, exit.Index, l.Block)
	}
	return true
}

// Pauses tells package nest how a whole nest returns. Its position lies in the state, at some offset.
type Pauses struct{ Offset int64 }

// Position returns the address of that.
func (p Pauses) Position(b *ir.Builder) ir.Value { return b.Offset(b.Params[0], p.Offset) }

// Pause returns so that the assembly starts anew, once the goroutine could be stopped.
func (Pauses) Pause(b *ir.Builder) {
	b.Store(b.Params[0], b.Int(ir.I64, More), 8)
	b.Return()
}

// Decline returns to Go, with the variables as they were.
func (Pauses) Decline(b *ir.Builder) {
	b.Store(b.Params[0], b.Zero(ir.I64), 8)
	b.Return()
}
