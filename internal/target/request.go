package target

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/request"
	"github.com/weft/weft/internal/ir/text"
)

// machines names the architectures as the table of requests does.
var machines = map[string]request.Machines{
	"x86_64": request.X86, "aarch64": request.AArch64, "armv7": request.ARMv7,
	"nvptx64": request.NVPTX, "amdgcn": request.AMDGCN,
}

var dialects = map[string]text.Dialect{
	"nvptx64": {Kernel: "ptx_kernel", Device: "device", Workgroup: "block"},
	"amdgcn":  {Kernel: "amdgpu_kernel", Device: "agent", Workgroup: "workgroup"},
}

// Dialect returns the words with which LLVM's IR speaks of these targets.
func (s *Set) Dialect() text.Dialect { return dialects[s.arch.Names()[0]] }

// Check returns an error that names the first thing which a module asks for and these targets cannot give.
func (s *Set) Check(m *ir.Module, purpose request.Purpose) error {
	name := s.arch.Names()[0]
	target := request.Target{Machine: machines[name], Name: name, Features: s.spec.Attr}
	if target.Machine == request.ARMv7 && s.spec.CPU != "" {
		target.Features += ",+neon" // which every CPU that -mcpu takes has
	}
	return request.Check(m, target, purpose)
}
