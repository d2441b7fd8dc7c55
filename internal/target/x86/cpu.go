package x86

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/target/feature"
)

// The feature levels that CPUs share.
const (
	levelV2      = sse3 | ssse3 | sse41 | sse42 | popcnt | cx16
	levelAVX     = levelV2 | avx
	levelV3      = levelAVX | avx2 | fma | f16c | bmi | bmi2 | lzcnt | movbe
	levelV4      = levelV3 | avx512 | avx512CD
	levelIceLake = levelV4 | avx512VBMI | avx512VBMI2 | avx512VNNI | avx512BITALG | avx512VPOPCNTDQ | gfni |
		avx512IFMA | wideCrypto

	crypto     = aes | pclmul
	wideCrypto = crypto | sha | vaes | vpclmul
)

var cpus = feature.CPUs[features]{
	{Names: "x86-64 generic k8 opteron athlon64", Features: sse2, Model: "sandybridge"},
	{Names: "nocona", Features: sse3 | cx16, Model: "sandybridge"},
	{Names: "core2", Features: sse3 | ssse3 | cx16, Model: "sandybridge"},
	{Names: "penryn", Features: sse3 | ssse3 | sse41 | cx16, Model: "sandybridge"},
	{Names: "x86-64-v2 nehalem corei7", Features: levelV2, Model: "sandybridge"},
	{Names: "westmere", Features: levelV2 | pclmul, Model: "sandybridge"},
	{Names: "silvermont slm", Features: levelV2 | movbe | pclmul, Model: "sandybridge"},
	{Names: "goldmont goldmont-plus", Features: levelV2 | movbe | crypto | sha, Model: "sandybridge"},
	{Names: "tremont", Features: levelV2 | movbe | gfni | crypto | sha, Model: "sandybridge"},
	{Names: "sandybridge corei7-avx", Features: levelAVX | pclmul, Model: "sandybridge"},
	{Names: "ivybridge core-avx-i", Features: levelAVX | f16c | pclmul, Model: "sandybridge"},
	{Names: "bdver1", Features: levelAVX | lzcnt | crypto, Model: "sandybridge"},
	{Names: "bdver2 bdver3", Features: levelAVX | lzcnt | f16c | fma | bmi | crypto, Model: "sandybridge"},
	{Names: "btver2", Features: levelAVX | lzcnt | f16c | bmi | movbe | crypto, Model: "sandybridge"},
	{Names: "x86-64-v3", Features: levelV3, Model: "haswell"},
	{Names: "bdver4 knl knm", Features: levelV3 | crypto, Model: "haswell"},
	{Names: "haswell core-avx2 broadwell", Features: levelV3 | pclmul, Model: "haswell"},
	{Names: "skylake", Features: levelV3 | crypto, Model: "skylake-avx512"},
	{Names: "x86-64-v4", Features: levelV4, Model: "skylake-avx512"},
	{Names: "skylake-avx512 skx", Features: levelV4 | crypto, Model: "skylake-avx512"},
	{Names: "cascadelake cooperlake", Features: levelV4 | avx512VNNI | crypto, Model: "skylake-avx512"},
	{Names: "cannonlake", Features: levelV4 | avx512VBMI | avx512IFMA | crypto | sha, Model: "skylake-avx512"},
	{Names: "icelake-client icelake-server tigerlake rocketlake", Features: levelIceLake, Model: "skylake-avx512"},
	{Names: "sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids novalake",
		Features: levelIceLake | avxVNNI | avx512FP16, Model: "sapphirerapids"},
	{Names: "alderlake raptorlake meteorlake gracemont arrowlake arrowlake-s lunarlake " +
		"pantherlake wildcatlake sierraforest grandridge clearwaterforest",
		Features: levelV3 | avxVNNI | gfni | wideCrypto, Model: "sapphirerapids"},
	{Names: "znver1 znver2", Features: levelV3 | crypto | sha, Model: "znver3"},
	{Names: "znver3", Features: levelV3 | wideCrypto, Model: "znver3"},
	{Names: "znver4", Features: levelIceLake, Model: "znver4"},
	{Names: "znver5", Features: levelIceLake | avxVNNI, Model: "znver5"},
}

// nearestCPU returns the name of the newest listed CPU of a vendor whose features are all among fs.
func nearestCPU(fs features, amd bool) string {
	var best *feature.CPU[features]
	for i, c := range cpus {
		// A virtual machine may hide the extensions for cryptography, so they do not count.
		fits := c.Features&^(fs|onlyIntrinsics) == 0
		isNewer := best == nil || best.Features&^(c.Features|onlyIntrinsics) == 0
		suitsVendor := amd || !strings.HasPrefix(c.Names, "znver")
		if fits && isNewer && suitsVendor {
			best = &cpus[i]
		}
	}
	names := strings.Fields(best.Names)
	isProduct := func(name string) bool { return !strings.HasPrefix(name, "x86-64-v") }
	return names[max(0, slices.IndexFunc(names, isProduct))]
}
