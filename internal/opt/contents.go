package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// content is a value that a location is known to hold, since it was stored there or loaded from there.
type content struct {
	analysis.Location
	value ir.Value
	// byType says that a later store was harmless only because its type tag differs from this location's.
	byType bool
}

// maxContents bounds the locations that are followed at once.
const maxContents = 8

// knownContent returns the value that a load would read, or None.
//
//	*p = x              *p = x
//	y := *p      =>     y := x
func (o *Optimizer) knownContent(load ir.Value) ir.Value {
	t := o.Type(load)
	if t.IsAggregate() || t.IsScalable() {
		return ir.None
	}
	at := analysis.Locate(o.Func, load)
	for _, c := range o.numbering.contents {
		// A load with another tag, or with none, may see the store that the content's own tag ruled out.
		survivesForLoad := !c.byType || c.Tag == at.Tag
		if c.Address == at.Address && o.Type(c.value) == t && survivesForLoad {
			return c.value
		}
	}
	o.remember(content{Location: at, value: load})
	return ir.None
}

func (o *Optimizer) remember(c content) {
	n := &o.numbering
	if len(n.contents) == maxContents {
		n.contents = slices.Delete(n.contents, 0, 1)
	}
	n.contents = append(n.contents, c)
}

// noteWrite forgets what a write may change, and remembers what a store leaves.
func (o *Optimizer) noteWrite(write ir.Value) {
	n := &o.numbering
	if in := o.At(write); in.Op != ir.Store || in.Has(ir.Volatile) {
		n.contents = n.contents[:0] // keeping a value across a call would cost more than loading it again
		return
	}
	written := analysis.Locate(o.Func, write)
	untagged := written
	untagged.Tag = 0
	kept := n.contents[:0]
	for _, c := range n.contents {
		if !o.aliases.MayAlias(&written, &c.Location) {
			c.byType = c.byType || o.aliases.MayAlias(&untagged, &c.Location)
			kept = append(kept, c)
		}
	}
	n.contents = kept
	o.remember(content{Location: written, value: o.Arg(write, 1)})
}
