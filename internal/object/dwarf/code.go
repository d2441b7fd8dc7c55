package dwarf

import (
	"debug/dwarf"
	"slices"

	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/object"
)

// addFunctions adds the entries for the functions that have code. A function that is only inlined gets its entry when
// it is first referred to.
func (w *writer) addFunctions(functions []*Function) {
	own := make([]*entry, len(functions))
	for i, f := range functions {
		own[i] = &entry{tag: dwarf.TagSubprogram}
		if w.entries[f.root.node] == nil {
			w.entries[f.root.node] = own[i] // for the types and the static variables that it declares
		}
	}
	for i, f := range functions {
		parent := w.parentOf(f.root.node)
		parent.children = append(parent.children, own[i])
		w.fillFunction(own[i], f.root.node)
		w.addRanges(own[i], f, f.root)
		own[i].expression(dwarf.AttrFrameBase, object.Data{Bytes: []byte{opCallFrame}})
		w.addContents(own[i], f, f.root)
	}
}

// addContents adds the variables and the inner scopes of a scope.
func (w *writer) addContents(e *entry, f *Function, s *scope) {
	for _, v := range s.variables {
		w.addVariable(e, f, v)
	}
	if s == f.root && isVariadic(s.node.Type) {
		e.child(dwarf.TagUnspecifiedParameters)
	}
	for _, child := range s.children {
		w.addContents(w.addScope(e, f, child), f, child)
	}
}

// addScope returns the entry that takes the contents of a scope. A block that declares nothing has none of its own.
func (w *writer) addScope(parent *entry, f *Function, s *scope) *entry {
	switch {
	case s.isInlinedCall():
		e := parent.child(dwarf.TagInlinedSubroutine)
		e.refer(dwarf.AttrAbstractOrigin, w.abstractOf(s.node))
		w.addRanges(e, f, s)
		e.number(dwarf.AttrCallFile, uint64(w.fileNumber(s.call.File())))
		e.number(dwarf.AttrCallLine, uint64(s.call.Line))
		e.number(dwarf.AttrCallColumn, uint64(s.call.Column))
		return e
	case len(s.variables) > 0 || s.call == nil && w.declaring[s.node]:
		e := parent.child(dwarf.TagLexDwarfBlock)
		w.addRanges(e, f, s)
		if s.call == nil {
			w.entries[s.node] = e
		}
		return e
	}
	return parent
}

// abstractOf returns the entry of a function that its inlined calls refer to.
func (w *writer) abstractOf(function *debuginfo.Node) *entry {
	const inlined = 1
	if w.abstract[function] == nil {
		e := w.parentOf(function).child(dwarf.TagSubprogram)
		w.abstract[function] = e
		w.fillFunction(e, function)
		e.number(dwarf.AttrInline, inlined)
	}
	return w.abstract[function]
}

func (w *writer) addRanges(e *entry, f *Function, s *scope) {
	if len(s.spans) > 1 {
		e.offset(dwarf.AttrRanges, formSectionOffset, w.writeList(w.ranges, rangeKinds, f, s.spans, func(int) {}))
		return
	}
	start, end := f.label(s.spans[0].from), f.label(s.spans[0].to)
	w.address(e.add(dwarf.AttrLowpc, formAddress), start)
	e.add(dwarf.AttrHighpc, formWord).Distance(end, start)
}

func (w *writer) addVariable(parent *entry, f *Function, v *variable) {
	e := parent.child(dwarf.TagVariable)
	if v.node.Number > 0 {
		e.tag = dwarf.TagFormalParameter
	}
	w.addCommon(e, v.node)
	if _, hasAnother := w.locals[v.node]; hasAnother {
		w.locals[v.node] = nil
	} else {
		w.locals[v.node] = e
	}
	switch {
	case slices.Equal(v.spans, f.root.spans):
		e.expression(dwarf.AttrLocation, v.expressions[0])
	case len(v.spans) > 0:
		describe := func(i int) { appendCounted(&w.locations.Data, v.expressions[i]) }
		e.offset(dwarf.AttrLocation, formSectionOffset, w.writeList(w.locations, locationKinds, f, v.spans, describe))
	}
}
