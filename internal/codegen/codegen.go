// Package codegen takes one function from IR to finished machine instructions.
// The compiler and the estimator both use it, so what is priced is what is emitted.
package codegen

import (
	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/codegen/layout"
	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/codegen/regalloc"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Stage is how far a function has come.
type Stage uint8

// The stages.
const (
	Selected  Stage = iota // instructions on virtual registers; their function's IR is legal
	Allocated              // each operand has its register
	Finished               // the blocks are in order, and the frame and the branches are final
)

// Context holds the memory that Compile reuses. Its zero value is ready for use.
type Context struct {
	// Watch, if it is not nil, sees the code at each stage.
	Watch func(Stage, *mach.Func)
	// KeepsBlocksApart leaves each instruction in its own block and the prologue at the entry, so that each price
	// belongs to the block of IR that causes it.
	KeepsBlocksApart bool

	lowerer   lower.Lowerer
	allocator regalloc.Allocator
	placer    layout.Placer
	out       mach.Func
}

// Compile changes f, and returns code that is good until the next call. Blocks keep their numbers, and each
// instruction has the Pos of the IR that it stands for. It refuses with ir.Refuse.
func (c *Context) Compile(f *ir.Func, t mach.Target, opts lower.Options) *mach.Func {
	c.lowerer.Run(f, t, opts, &c.out)
	c.out.CheckDemands()
	c.reach(Selected)
	c.allocator.Run(&c.out)
	c.reach(Allocated)
	c.placer.Run(&c.out, c.layoutEffort(opts))
	t.Finish(&c.out)
	if f.Sig != nil && f.Sig.Conv == ir.ConvGo {
		layout.FallOffEnd(&c.out)
	}
	layout.ResolveBranches(&c.out)
	asm.Expand(&c.out)
	c.reach(Finished)
	return &c.out
}

func (c *Context) layoutEffort(opts lower.Options) layout.Effort {
	switch {
	case !opts.Optimize:
		return layout.KeepOrder
	case c.KeepsBlocksApart:
		return layout.Reorder
	}
	return layout.Compact
}

func (c *Context) reach(stage Stage) {
	if c.Watch != nil {
		c.Watch(stage, &c.out)
	}
}
