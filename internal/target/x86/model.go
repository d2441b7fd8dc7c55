package x86

import "github.com/weft/weft/internal/mach"

func modelOf(name string) *mach.Model { return &mach.Model{Name: name} }

// Timing returns what an allocated instruction takes on the modelled CPU.
func (t *Target) Timing(in *mach.Inst) mach.Timing { return mach.Timing{} }
