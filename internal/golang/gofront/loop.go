package gofront

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// loopPositions returns the loop statements of a function, each before those inside it.
func loopPositions(f *ssa.Function) (loops []ast.Node) {
	if f.Syntax() == nil {
		return nil
	}
	for node := range ast.Preorder(f.Syntax()) {
		switch node.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			loops = append(loops, node)
		}
	}
	return loops
}

// enclosing returns the position by which to report a loop that has b for its header: that of the innermost loop
// statement around the first work that b leads to.
func enclosing(loops []ast.Node, b *ssa.BasicBlock) token.Pos {
	const reach = 3 // blocks: a range loop's header has no position, and nor may the start of its body
	for range reach {
		for _, in := range b.Instrs {
			if _, isPhi := in.(*ssa.Phi); isPhi || !in.Pos().IsValid() {
				continue
			}
			for _, loop := range slices.Backward(loops) {
				if loop.Pos() <= in.Pos() && in.Pos() < loop.End() {
					return loop.Pos()
				}
			}
			return in.Pos()
		}
		if len(b.Succs) > 0 {
			b = b.Succs[0]
		}
	}
	return b.Parent().Pos()
}
