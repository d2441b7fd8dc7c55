package arm

import (
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/feature"
	"github.com/weft/weft/internal/target/neon"
)

//go:generate go run ../../tools/genarmmodels armv7-linux-gnueabihf cortex-a9 cortex-a15=cortex-a57

// The extensions that weft uses.
const (
	divides uint64 = 1 << iota
	vfp4
	reservesR9
)

var extensions = feature.Table[uint64]{
	Arch: "ARMv7",
	List: []feature.Feature[uint64]{
		{Name: "hwdiv-arm", Is: divides}, {Name: "vfp4", Is: vfp4},
		{Name: "reserve-r9", Is: reservesR9},
	},
	Baseline: "neon vfp2 vfp3 d32 v7 armv7-a",
	Idle:     "dsp fp16 hwdiv mp thumb-mode trustzone virtualization",
}

var cpus = feature.CPUs[uint64]{
	{Names: "generic cortex-a8 cortex-a9", Model: "cortex-a9"},
	{Names: "cortex-a5", Features: vfp4, Model: "cortex-a9"},
	{Names: "cortex-a7", Features: divides | vfp4, Model: "cortex-a9"},
	{Names: "cortex-a15 cortex-a12 cortex-a17 krait cortex-a53 cortex-a57 cortex-a72", Features: divides | vfp4, Model: "cortex-a15"},
}

// HostCPU reports false: weft does not load code on ARMv7.
func (Arch) HostCPU() (string, []string, bool) { return "", nil, false }

// Timing returns what an allocated instruction takes. A comparison with zero, which has no figures, takes what others do.
func (t *Target) Timing(in *mach.Inst) mach.Timing {
	if neonRows.OpOf(in.Op).ComparesWithZero() {
		in = &mach.Inst{Op: neonRows[neon.CmEq], Size: in.Size, Form: in.Form}
	}
	return t.Model.Timing(in)
}
