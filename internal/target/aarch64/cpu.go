package aarch64

import (
	"runtime"

	"github.com/weft/weft/internal/target/feature"
	"golang.org/x/sys/cpu"
)

//go:generate go run ../../tools/genarmmodels aarch64 neoverse-n1 neoverse-v2 apple-m1

// The extensions that weft uses. Those from aes on serve only intrinsics.
const (
	lse uint64 = 1 << iota
	lse2
	dotProd
	sve
	fullFP16
	aes
	sha2
	sha3
	sm4
	crc
	rdm
	i8mm
	bf16
	fp16FML
	complexNumbers
	jsConversion
	roundsToInt
	firstReserving // and one bit for each further reservable register
)

// What each version of the architecture promises.
const (
	v81 = lse | crc | rdm
	v83 = v81 | complexNumbers | jsConversion
	v84 = v83 | dotProd | lse2
	v85 = v84 | roundsToInt
	v86 = v85 | i8mm | bf16

	crypto = aes | sha2
)

var extensions = feature.Table[uint64]{
	Arch: "AArch64",
	List: append([]feature.Feature[uint64]{
		{Name: "lse", Is: lse}, {Name: "lse2", Is: lse2}, {Name: "dotprod", Is: dotProd},
		{Name: "fullfp16", Is: fullFP16}, {Name: "sve", Is: sve, Needs: fullFP16}, {Name: "sve2", Needs: sve},
		{Name: "aes", Is: aes}, {Name: "sha2", Is: sha2}, {Name: "crypto", Needs: crypto},
		{Name: "sha3", Is: sha3, Needs: sha2}, {Name: "sm4", Is: sm4}, {Name: "crc", Is: crc}, {Name: "rdm", Is: rdm},
		{Name: "i8mm", Is: i8mm}, {Name: "bf16", Is: bf16}, {Name: "fp16fml", Is: fp16FML, Needs: fullFP16},
		{Name: "complxnum", Is: complexNumbers}, {Name: "jsconv", Is: jsConversion}, {Name: "fptoint", Is: roundsToInt},
		{Name: "v8.1a", Needs: v81}, {Name: "v8.2a", Needs: v81}, {Name: "v8.3a", Needs: v83},
		{Name: "v8.4a", Needs: v84}, {Name: "v8.5a", Needs: v85}, {Name: "v8.6a", Needs: v86},
		{Name: "v9a", Needs: v85},
	}, reservingFeatures()...),
	Baseline: "neon fp-armv8 v8a",
	Idle:     "bti outline-atomics pauth perfmon ras rcpc reserve-x18 ssbs",
}

// A group of CPUs has what any of them may have of the extensions that serve only intrinsics. Many of those are
// options, and weft never uses one unasked.
var cpus = feature.CPUs[uint64]{
	{Names: "generic", Model: "neoverse-n1"},
	{Names: "cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73", Features: crc | crypto, Model: "neoverse-n1"},
	{
		Names: "neoverse-n1 neoverse-e1 cortex-a55 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-x1 " +
			"ampere1 ampere1a tsv110",
		Features: v81 | dotProd | fullFP16 | crypto, Model: "neoverse-n1",
	},
	{
		Names: "neoverse-v2 neoverse-v1 neoverse-v3 neoverse-n2 neoverse-n3 grace cobalt-100 cortex-a510 cortex-a520 " +
			"cortex-a710 cortex-a715 cortex-a720 cortex-x2 cortex-x3 cortex-x4 cortex-x925",
		Features: v86 | sve | fullFP16 | fp16FML | crypto | sha3 | sm4, Model: "neoverse-v2",
	},
	{Names: "a64fx", Features: v81 | sve | fullFP16 | crypto | complexNumbers, Model: "neoverse-v2"},
	{Names: "apple-m1 apple-a13 apple-a14", Features: v85 | fullFP16 | fp16FML | crypto | sha3, Model: "apple-m1"},
	{
		Names:    "apple-m2 apple-m3 apple-m4 apple-a15 apple-a16 apple-a17 oryon-1",
		Features: v86 | fullFP16 | fp16FML | crypto | sha3, Model: "apple-m1",
	},
	{Names: "apple-a7 cyclone", Features: crypto, Model: "apple-m1"},
}

// HostCPU asks the kernel for this machine's features, and takes the nearest CPU.
func (Arch) HostCPU() (string, []string, bool) {
	var set uint64
	host := &cpu.ARM64
	for bit, has := range map[uint64]bool{
		lse: host.HasATOMICS, dotProd: host.HasASIMDDP, sve: host.HasSVE, fullFP16: host.HasFPHP && host.HasASIMDHP,
		aes: host.HasAES && host.HasPMULL, sha2: host.HasSHA1 && host.HasSHA2, sha3: host.HasSHA3 && host.HasSHA512,
		sm4: host.HasSM3 && host.HasSM4, crc: host.HasCRC32, rdm: host.HasASIMDRDM, i8mm: host.HasI8MM,
		fp16FML: host.HasASIMDFHM, complexNumbers: host.HasFCMA, jsConversion: host.HasJSCVT,
	} {
		if has {
			set |= bit
		}
	}
	name := "generic"
	switch telling := set & (lse | dotProd | sve); {
	case runtime.GOOS == "darwin":
		name = "apple-m1"
	case telling == lse|dotProd|sve:
		name = "neoverse-v2"
	case telling == lse|dotProd:
		name = "neoverse-n1"
	}
	return name, extensions.Names(set), runtime.GOARCH == "arm64"
}
