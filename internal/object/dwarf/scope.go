package dwarf

import (
	"debug/dwarf"

	"github.com/weft/weft/internal/ir/debuginfo"
)

// scope is the function itself, a call that is inlined in it, or a block of either.
type scope struct {
	node *debuginfo.Node     // a function or a block
	call *debuginfo.Location // that it is inlined at, or nil

	parent    *scope
	depth     int
	children  []*scope // those that have code, in its order
	spans     []span   // with those of its children
	variables []*variable
}

type scopeKey struct {
	node *debuginfo.Node
	call *debuginfo.Location
}

func (s *scope) isInlinedCall() bool { return s.call != nil && s.node.Tag == dwarf.TagSubprogram }

// scopeOf returns the scope for a node in an inlined call, or nil if that is no part of the function.
func (d *describer) scopeOf(node *debuginfo.Node, call *debuginfo.Location) *scope {
	key := scopeKey{node.Block(), call}
	if known, ok := d.scopes[key]; ok || key.node == nil {
		return known
	}
	var parent, own *scope
	switch {
	case key.node.IsBlock():
		parent = d.scopeOf(key.node.Scope, call)
	case key.node.Tag == dwarf.TagSubprogram && call != nil:
		parent = d.scopeOf(call.Scope, call.InlinedAt)
	}
	if parent != nil {
		own = &scope{node: key.node, call: call, parent: parent, depth: parent.depth + 1}
	}
	d.scopes[key] = own
	return own
}

// findSpans walks the code, and leaves and enters scopes wherever an instruction is in another than the one before.
func (d *describer) findSpans() {
	current := d.root
	for i, in := range d.code {
		if i > 0 && in.at == d.code[i-1].at {
			continue
		}
		next := d.scopeOf(in.at.Scope, in.at.InlinedAt)
		d.moveBetween(current, next, i)
		current = next
	}
	d.moveBetween(current, d.root, d.size)
	d.root.spans = []span{{0, d.size}}
	d.labelSpan(d.root.spans[0])
}

func (d *describer) moveBetween(from, to *scope, index int) {
	for from != to {
		d.label(index)
		if from.depth >= to.depth {
			from.spans[len(from.spans)-1].to = index
			from = from.parent
			continue
		}
		if to.spans == nil {
			to.parent.children = append(to.parent.children, to)
		}
		to.spans = append(to.spans, span{from: index})
		to = to.parent
	}
}
