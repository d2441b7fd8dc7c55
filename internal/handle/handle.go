// Package handle lets the public packages share a module without exporting what it holds.
package handle

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target"
)

// Module is what a weft.Module is defined as.
type Module struct {
	module *ir.Module
	choice target.Choice
}

// Wrap returns the handle of a module and its target.
func Wrap(m *ir.Module, choice target.Choice) *Module { return &Module{m, choice} }

// Open undoes Wrap.
func Open(h *Module) (*ir.Module, target.Choice) { return h.module, h.choice }
