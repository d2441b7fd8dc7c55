package x86

import (
	"slices"
	"strings"
)

// The feature levels that CPUs share.
const (
	levelV2      = sse3 | ssse3 | sse41 | sse42 | popcnt | cx16
	levelAVX     = levelV2 | avx
	levelV3      = levelAVX | avx2 | fma | f16c | bmi | bmi2 | lzcnt | movbe
	levelV4      = levelV3 | avx512 | avx512CD
	levelIceLake = levelV4 | avx512VBMI | avx512VBMI2 | avx512VNNI | avx512BITALG | avx512VPOPCNTDQ | gfni
)

// cpu is some CPUs that weft does not tell apart, and the nearest CPU that it has a model of.
type cpu struct {
	names    string
	features features
	model    string
}

var cpus = [...]cpu{
	{"x86-64 generic k8 opteron athlon64", sse2, "sandybridge"},
	{"nocona", sse3 | cx16, "sandybridge"},
	{"core2", sse3 | ssse3 | cx16, "sandybridge"},
	{"penryn", sse3 | ssse3 | sse41 | cx16, "sandybridge"},
	{"x86-64-v2 nehalem corei7 westmere", levelV2, "sandybridge"},
	{"silvermont slm goldmont goldmont-plus", levelV2 | movbe, "sandybridge"},
	{"tremont", levelV2 | movbe | gfni, "sandybridge"},
	{"sandybridge corei7-avx", levelAVX, "sandybridge"},
	{"ivybridge core-avx-i", levelAVX | f16c, "sandybridge"},
	{"bdver1", levelAVX | lzcnt, "sandybridge"},
	{"bdver2 bdver3", levelAVX | lzcnt | f16c | fma | bmi, "sandybridge"},
	{"btver2", levelAVX | lzcnt | f16c | bmi | movbe, "sandybridge"},
	{"x86-64-v3 haswell core-avx2 broadwell bdver4 knl knm", levelV3, "haswell"},
	{"skylake", levelV3, "skylake-avx512"},
	{"x86-64-v4 skylake-avx512 skx", levelV4, "skylake-avx512"},
	{"cascadelake cooperlake", levelV4 | avx512VNNI, "skylake-avx512"},
	{"cannonlake", levelV4 | avx512VBMI, "skylake-avx512"},
	{"icelake-client icelake-server tigerlake rocketlake", levelIceLake, "skylake-avx512"},
	{"sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids novalake", levelIceLake | avxVNNI, "sapphirerapids"},
	{"alderlake raptorlake meteorlake gracemont arrowlake arrowlake-s lunarlake pantherlake wildcatlake sierraforest grandridge clearwaterforest",
		levelV3 | avxVNNI | gfni, "sapphirerapids"},
	{"znver1 znver2 znver3", levelV3, "znver3"},
	{"znver4", levelIceLake, "znver4"},
	{"znver5", levelIceLake | avxVNNI, "znver4"},
}

func cpuNamed(name string) *cpu {
	for i := range cpus {
		for known := range strings.FieldsSeq(cpus[i].names) {
			if known == name {
				return &cpus[i]
			}
		}
	}
	return nil
}

// nearestCPU returns the name of the newest listed CPU of a vendor whose features are all among fs.
func nearestCPU(fs features, amd bool) string {
	var best *cpu
	for i, c := range cpus {
		if fs&c.features == c.features && (best == nil || c.features&best.features == best.features && (amd || !strings.HasPrefix(c.names, "znver"))) {
			best = &cpus[i]
		}
	}
	names := strings.Fields(best.names)
	return names[max(0, slices.IndexFunc(names, func(name string) bool { return !strings.HasPrefix(name, "x86-64-v") }))]
}
