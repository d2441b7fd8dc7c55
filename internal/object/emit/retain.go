package emit

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/object"
)

// findRetained marks the globals that llvm.used names, which the linker must keep though nothing refers to them.
func (m *Module) findRetained() {
	used := m.source.Lookup("llvm.used")
	if used == nil || used.Init == nil {
		return
	}
	for _, ref := range used.Init.Refs {
		g := m.source.Globals[ref.Target.Global]
		if g.Kind == ir.Alias || g.Kind == ir.IFunc {
			g = m.source.Globals[g.Target]
		}
		m.globals[g.ID].symbol.Retained = true
	}
}

// retaining returns a section like s that the linker never collects. Unless the source names it, it holds g alone,
// so that g keeps nothing else alive.
func (m *Module) retaining(g *ir.Global, s object.Section) object.Section {
	if m.file.MachO {
		return s // there the symbol says it
	}
	isShared := g.Section == "" && !m.hasOwnSections(g) || object.HasOwnDirective(g.Section)
	if isShared && s.Group == nil {
		s.Name += "." + m.globals[g.ID].symbol.Name
	}
	s.Flags |= object.Retain
	return s
}
