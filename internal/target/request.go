package target

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/request"
)

// machines names the architectures as the table of requests does.
var machines = map[string]request.Machines{
	"x86_64": request.X86, "aarch64": request.AArch64, "armv7": request.ARMv7,
	"nvptx64": request.NVPTX, "amdgcn": request.AMDGCN,
}

// Check returns an error that names the first thing which a module asks for and these targets cannot give.
func (s *Set) Check(m *ir.Module, purpose request.Purpose) error {
	name := s.arch.Names()[0]
	target := request.Target{Machine: machines[name], Name: name, Features: s.spec.Attr}
	if target.Machine == request.ARMv7 && s.spec.CPU != "" {
		target.Features += ",+neon" // which every CPU that -mcpu takes has
	}
	return request.Check(m, target, purpose)
}
