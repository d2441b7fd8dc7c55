package x86

import "github.com/weft/weft/internal/target/feature"

// features is a set of instruction set extensions beyond SSE2.
type features uint64

const (
	sse3 features = 1 << iota
	ssse3
	sse41
	sse42
	popcnt
	cx16
	avx
	f16c
	fma
	avx2
	bmi
	bmi2
	lzcnt
	movbe
	gfni
	avxVNNI
	avx512F
	avx512BW
	avx512DQ
	avx512VL
	avx512CD
	avx512VBMI
	avx512VBMI2
	avx512VNNI
	avx512BITALG
	avx512VPOPCNTDQ
	avx512FP16
	avx512IFMA
	crc32
	aes
	pclmul
	sha
	vaes
	vpclmul

	sse2   features = 0
	avx512          = avx512F | avx512BW | avx512DQ | avx512VL
	// onlyIntrinsics are those that weft never uses by its own choice.
	onlyIntrinsics = avx512IFMA | crc32 | aes | pclmul | sha | vaes | vpclmul
)

// cpuidWord names the word of CPUID's answer that reports a feature.
type cpuidWord uint8

const (
	leaf1ECX cpuidWord = iota
	leaf7EBX
	leaf7ECX
	leaf7EDX
	leaf7Sub1EAX
	extendedECX
	numCPUIDWords
)

// featureTable lists each feature after those that it needs.
var featureTable = [...]struct {
	name      string
	is, needs features
	word      cpuidWord
	bit       uint8
}{
	{"sse3", sse3, 0, leaf1ECX, 0},
	{"ssse3", ssse3, sse3, leaf1ECX, 9},
	{"sse4.1", sse41, ssse3, leaf1ECX, 19},
	{"sse4.2", sse42, sse41, leaf1ECX, 20},
	{"popcnt", popcnt, 0, leaf1ECX, 23},
	{"cx16", cx16, 0, leaf1ECX, 13},
	{"avx", avx, sse42, leaf1ECX, 28},
	{"f16c", f16c, avx, leaf1ECX, 29},
	{"fma", fma, avx, leaf1ECX, 12},
	{"avx2", avx2, avx, leaf7EBX, 5},
	{"bmi", bmi, 0, leaf7EBX, 3},
	{"bmi2", bmi2, 0, leaf7EBX, 8},
	{"lzcnt", lzcnt, 0, extendedECX, 5},
	{"movbe", movbe, 0, leaf1ECX, 22},
	{"gfni", gfni, 0, leaf7ECX, 8},
	{"avxvnni", avxVNNI, avx2, leaf7Sub1EAX, 4},
	{"avx512f", avx512F, avx2 | fma | f16c, leaf7EBX, 16},
	{"avx512bw", avx512BW, avx512F, leaf7EBX, 30},
	{"avx512dq", avx512DQ, avx512F, leaf7EBX, 17},
	{"avx512vl", avx512VL, avx512F, leaf7EBX, 31},
	{"avx512cd", avx512CD, avx512F, leaf7EBX, 28},
	{"avx512vbmi", avx512VBMI, avx512BW, leaf7ECX, 1},
	{"avx512vbmi2", avx512VBMI2, avx512BW, leaf7ECX, 6},
	{"avx512vnni", avx512VNNI, avx512F, leaf7ECX, 11},
	{"avx512bitalg", avx512BITALG, avx512BW, leaf7ECX, 12},
	{"avx512vpopcntdq", avx512VPOPCNTDQ, avx512F, leaf7ECX, 14},
	{"avx512fp16", avx512FP16, avx512BW, leaf7EDX, 23},
	{"avx512ifma", avx512IFMA, avx512F, leaf7EBX, 21},
	{"crc32", crc32, 0, leaf1ECX, 20},
	{"aes", aes, 0, leaf1ECX, 25},
	{"pclmul", pclmul, 0, leaf1ECX, 1},
	{"sha", sha, 0, leaf7EBX, 29},
	{"vaes", vaes, aes | avx2, leaf7ECX, 9},
	{"vpclmulqdq", vpclmul, pclmul | avx, leaf7ECX, 10},
}

// baselineFeatures are part of x86-64, and cannot be turned off.
const baselineFeatures = "64bit cmov cx8 fxsr mmx sse sse2 x87"

// idleFeatures are LLVM's names for extensions that weft makes no use of.
const idleFeatures = "adx amx-bf16 amx-fp16 amx-int8 amx-tile avx10.1 avx10.2 avx512bf16 " +
	"avx512vp2intersect avxifma avxneconvert avxvnniint16 avxvnniint8 cldemote clflushopt clwb clzero " +
	"cmpccxadd enqcmd evex512 fma4 fsgsbase hreset invpcid kl lwp movdir64b movdiri mwaitx pconfig " +
	"pku prefetchi prfchw ptwrite rdpid rdpru rdrnd rdseed rtm sahf serialize sgx sha512 shstk sm3 sm4 sse4a " +
	"tbm tsxldtrk uintr waitpkg wbnoinvd widekl xop xsave xsavec xsaveopt xsaves"

var extensions = func() (t feature.Table[features]) {
	t.Arch, t.Baseline, t.Idle = "x86-64", baselineFeatures, idleFeatures
	for _, f := range featureTable {
		t.List = append(t.List, feature.Feature[features]{Name: f.name, Is: f.is, Needs: f.needs})
	}
	return t
}()
