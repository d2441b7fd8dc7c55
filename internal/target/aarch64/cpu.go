package aarch64

import (
	"runtime"

	"github.com/weft/weft/internal/target/feature"
	"golang.org/x/sys/cpu"
)

//go:generate go run ../../tools/genarmmodels aarch64 neoverse-n1 neoverse-v2 apple-m1

// The extensions that weft uses.
const (
	lse uint32 = 1 << iota
	dotProd
	sve
	fullFP16
	firstReserving // and one bit for each further reservable register
)

var extensions = feature.Table[uint32]{
	Arch: "AArch64",
	List: append([]feature.Feature[uint32]{
		{Name: "lse", Is: lse}, {Name: "dotprod", Is: dotProd}, {Name: "fullfp16", Is: fullFP16},
		{Name: "sve", Is: sve, Needs: fullFP16}, {Name: "sve2", Needs: sve},
		{Name: "v8.1a", Needs: lse}, {Name: "v8.2a", Needs: lse}, {Name: "v8.3a", Needs: lse}, {Name: "v8.4a", Needs: lse | dotProd},
		{Name: "v8.5a", Needs: lse | dotProd}, {Name: "v8.6a", Needs: lse | dotProd}, {Name: "v9a", Needs: lse | dotProd},
	}, reservingFeatures()...),
	Baseline: "neon fp-armv8 v8a",
	Idle: "aes bf16 bti complxnum crc crypto fp16fml i8mm jsconv outline-atomics " +
		"pauth perfmon ras rcpc rdm reserve-x18 sha2 sha3 sm4 ssbs",
}

var cpus = feature.CPUs[uint32]{
	{Names: "generic cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73", Model: "neoverse-n1"},
	{Names: "neoverse-n1 neoverse-e1 cortex-a55 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-x1 ampere1 ampere1a tsv110", Features: lse | dotProd | fullFP16, Model: "neoverse-n1"},
	{Names: "neoverse-v2 neoverse-v1 neoverse-v3 neoverse-n2 neoverse-n3 grace cobalt-100 cortex-a510 cortex-a520 cortex-a710 cortex-a715 cortex-a720 " +
		"cortex-x2 cortex-x3 cortex-x4 cortex-x925", Features: lse | dotProd | sve | fullFP16, Model: "neoverse-v2"},
	{Names: "a64fx", Features: lse | sve | fullFP16, Model: "neoverse-v2"},
	{Names: "apple-m1 apple-m2 apple-m3 apple-m4 apple-a13 apple-a14 apple-a15 apple-a16 apple-a17 oryon-1", Features: lse | dotProd | fullFP16, Model: "apple-m1"},
	{Names: "apple-a7 cyclone", Model: "apple-m1"},
}

// HostCPU asks the kernel for this machine's features, and takes the nearest CPU.
func (Arch) HostCPU() (string, []string, bool) {
	var set uint32
	for bit, has := range map[uint32]bool{lse: cpu.ARM64.HasATOMICS, dotProd: cpu.ARM64.HasASIMDDP, sve: cpu.ARM64.HasSVE} {
		if has {
			set |= bit
		}
	}
	name := "generic"
	switch {
	case runtime.GOOS == "darwin":
		name = "apple-m1"
	case set == lse|dotProd|sve:
		name = "neoverse-v2"
	case set == lse|dotProd:
		name = "neoverse-n1"
	}
	if cpu.ARM64.HasFPHP && cpu.ARM64.HasASIMDHP {
		set |= fullFP16
	}
	return name, extensions.Names(set), runtime.GOARCH == "arm64"
}
