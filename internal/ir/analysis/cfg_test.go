package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/ir"
)

// graph returns a function whose block i has the successors succs[i].
func graph(succs [][]int) *ir.Func {
	f := new(ir.Func)
	f.Reset(ir.Header{Module: new(ir.Module), Sig: ir.NewSignature(ir.Void, ir.I1)})
	for range succs[1:] {
		f.NewBlock()
	}
	for i, to := range succs {
		b := ir.Builder{Func: f, Block: ir.Block(i)}
		switch len(to) {
		case 0:
			b.Return()
		case 1:
			b.Jump(ir.Block(to[0]))
		default:
			b.Branch(f.Params[0], 0, ir.Block(to[0]), ir.Block(to[1]))
		}
	}
	return f
}

// reaches reports whether a path that avoids one block leads from one block to another.
func reaches(f *ir.Func, from, to, avoid ir.Block) bool {
	seen := []ir.Block{from}
	for i := 0; i < len(seen) && from != avoid; i++ {
		for _, e := range f.Blocks[seen[i]].Succs {
			if e.Block != avoid && !slices.Contains(seen, e.Block) {
				seen = append(seen, e.Block)
			}
		}
	}
	return from != avoid && slices.Contains(seen, to)
}

func TestRandomGraphsMeetTheDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var cfg CFG
	var loops Loops
	for range 3000 {
		succs := make([][]int, 2+random.IntN(12))
		for i := range succs {
			for range min(2, random.IntN(6)) {
				succs[i] = append(succs[i], 1+random.IntN(len(succs)-1))
			}
		}
		f := graph(succs)
		cfg.Compute(f)
		loops.Compute(f, &cfg)
		for a := range ir.Block(len(succs)) {
			for b := range ir.Block(len(succs)) {
				dominates := reaches(f, ir.Entry, b, ir.NoBlock) && !reaches(f, ir.Entry, b, a)
				if cfg.Dominates(a, b) != dominates || dominates && cfg.Number(a) > cfg.Number(b) {
					t.Fatalf("%v: %d dominates %d is %v, in order %v", succs, a, b, dominates, cfg.Order)
				}
				inLoop := dominates && slices.ContainsFunc(f.Blocks[a].Preds, func(e ir.Edge) bool {
					return cfg.Dominates(a, e.Block) && (a == b || reaches(f, b, e.Block, a))
				})
				if got := loops.IsHeader(a) && loops.Of(a).Contains(b); got != inLoop {
					t.Fatalf("%v: loop %d holds %d is %v", succs, a, b, got)
				}
				retreats := cfg.Reachable(a) && slices.Contains(succs[a], int(b)) && cfg.Number(b) <= cfg.Number(a)
				if retreats && !cfg.Irreducible && !cfg.Dominates(b, a) {
					t.Fatalf("%v: edge from %d to %d runs against the order %v", succs, a, b, cfg.Order)
				}
			}
		}
	}
}

func TestLoopShape(t *testing.T) {
	f := graph([][]int{{1}, {5, 2}, {3, 4}, {3, 4}, {1}, {}})
	var cfg CFG
	var loops Loops
	cfg.Compute(f)
	loops.Compute(f, &cfg)
	outer, inner := loops.Of(1), loops.Of(3)
	if outer.Preheader != 0 || outer.Latch != 4 || outer.Innermost || !slices.Equal(outer.Exits(f, nil), []Exit{{1, 5, 0}}) {
		t.Errorf("outer loop: %+v", outer)
	}
	if inner.Entering != 2 || inner.Preheader != ir.NoBlock || inner.Parent != outer || inner.Depth != 2 {
		t.Errorf("inner loop: %+v", inner)
	}
}
