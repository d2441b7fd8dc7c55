package dwarf

import (
	"cmp"
	"debug/dwarf"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/object"
)

// findGlobals gathers what is known of each global variable: the globals that hold it, or else its constant value.
func (w *writer) findGlobals() {
	isHeld := map[*debuginfo.Node]bool{}
	add := func(g ir.DebugGlobal) {
		if variable := g.Value.Related; variable != nil {
			w.values[variable] = append(w.values[variable], g)
			w.declaring[variable.Scope.Block()] = true
		}
	}
	for _, g := range w.source.Globals {
		isHeld[g.Value] = true
		add(g)
	}
	for _, unit := range w.source.Units {
		for _, n := range unit.Elements {
			if n != nil && n.Tag == debuginfo.TagGlobalValue && !isHeld[n] {
				add(ir.DebugGlobal{Value: n})
			}
		}
	}
}

// addListed adds what the units list, and what the globals are.
func (w *writer) addListed() {
	for _, unit := range w.source.Units {
		for _, n := range unit.Elements {
			w.addListedNode(n)
		}
	}
	for _, g := range w.source.Globals {
		w.addListedNode(g.Value)
	}
}

func (w *writer) addListedNode(n *debuginfo.Node) {
	switch {
	case n == nil:
	case n.Tag != debuginfo.TagGlobalValue:
		w.entryOf(n)
	case n.Related != nil && n.Related.Name != "": // a string literal has no name
		w.entryOf(n.Related)
	}
}

// fillVariable fills in a global variable, or the declaration of a static member.
func (w *writer) fillVariable(e *entry, n *debuginfo.Node) {
	if declaration := w.entryOf(n.Related); declaration != nil {
		e.refer(dwarf.AttrSpecification, declaration)
		w.text(e, dwarf.AttrLinkageName, n.LinkageName)
	} else {
		w.addCommon(e, n)
		e.flag(dwarf.AttrExternal, !n.Has(debuginfo.Local))
		e.flag(dwarf.AttrDeclaration, !n.Has(debuginfo.Definition))
		addConstant(e, dwarf.AttrConstValue, n.Value, n.Type)
	}
	var pieces []piece
	for _, g := range w.values[n] {
		if expression := w.expressionOf(g); len(expression.Bytes) > 0 {
			pieces = append(pieces, piece{g.Value.Expression.Fragment, expression})
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.Offset, b.Offset) })
	if location := joinPieces(pieces, n.Type.Underlying()); len(location.Bytes) > 0 {
		e.expression(dwarf.AttrLocation, location)
	}
}

func (w *writer) expressionOf(g ir.DebugGlobal) (e object.Data) {
	stated := &g.Value.Expression
	isConstant := g.Global == nil && stated.IsValue && len(stated.Code) > 0
	if g.Global != nil && !stated.Unknown {
		e = w.addressOf(g.Global)
	}
	if stated.Unknown || len(e.Bytes) == 0 && !isConstant {
		return object.Data{}
	}
	e.Byte(stated.Code...)
	if stated.IsValue {
		e.Byte(opStackValue)
	}
	return e
}
