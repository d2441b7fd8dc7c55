package gokernel

import (
	"slices"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gofront"
)

// Advice returns the words that offer a remedy for a loop, or none. It offers reassociate only if the loop runs in
// assembly with it.
func (p *Package) Advice(l *Loop, remedy string) string {
	if remedy == "" || remedy == gofront.Reassociate && !p.gainsByReassociating(l) {
		return ""
	}
	return "; try: " + remedy
}

func (p *Package) gainsByReassociating(l *Loop) bool {
	if p.reassociated == nil {
		p.reassociated = p.tryReassociating()
	}
	trial := p.reassociated
	return slices.ContainsFunc(trial.Loops, func(same *Loop) bool {
		return same.Stmt == l.Stmt && trial.runsInAssembly(same)
	})
}

// tryReassociating returns the package with reassociate on every kernel, and its hooks chosen. It has no loops if that
// cannot be compiled.
func (p *Package) tryReassociating() *Package {
	source := *p.Package
	source.Kernels = slices.Clone(source.Kernels)
	for i := range source.Kernels {
		source.Kernels[i].Reassociate = true
	}
	trial, err := newPackage(&source)
	if err == nil {
		err = trial.compile(goasm.Options{Options: compile.Optimized()})
	}
	if err != nil {
		return new(Package)
	}
	trial.chooseHooks(false)
	return trial
}
