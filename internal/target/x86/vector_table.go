package x86

import "github.com/weft/weft/internal/mach"

// Integer arithmetic.
var (
	PADD = laneOps{
		intOp("paddb", m0F|0xFC, 1, commutes, sse2),
		intOp("paddw", m0F|0xFD, 2, commutes, sse2),
		intOp("paddd", m0F|0xFE, 4, commutes, sse2),
		intOp("paddq", m0F|0xD4, 8, commutes, sse2),
	}
	PSUB = laneOps{
		intOp("psubb", m0F|0xF8, 1, 0, sse2),
		intOp("psubw", m0F|0xF9, 2, 0, sse2),
		intOp("psubd", m0F|0xFA, 4, 0, sse2),
		intOp("psubq", m0F|0xFB, 8, 0, sse2),
	}
	PADDS  = laneOps{intOp("paddsb", m0F|0xEC, 1, commutes, sse2), intOp("paddsw", m0F|0xED, 2, commutes, sse2)}
	PADDUS = laneOps{intOp("paddusb", m0F|0xDC, 1, commutes, sse2), intOp("paddusw", m0F|0xDD, 2, commutes, sse2)}
	PSUBS  = laneOps{intOp("psubsb", m0F|0xE8, 1, 0, sse2), intOp("psubsw", m0F|0xE9, 2, 0, sse2)}
	PSUBUS = laneOps{intOp("psubusb", m0F|0xD8, 1, 0, sse2), intOp("psubusw", m0F|0xD9, 2, 0, sse2)}
	PAVG   = laneOps{intOp("pavgb", m0F|0xE0, 1, commutes, sse2), intOp("pavgw", m0F|0xE3, 2, commutes, sse2)}
	PMULL  = laneOps{
		1: intOp("pmullw", m0F|0xD5, 2, commutes, sse2),
		2: intOp("pmulld", m38|0x40, 4, commutes, sse41),
		3: intOp("pmullq", m38|0x40, 8, commutes|evexOnly, 0),
	}
	PMULH     = laneOps{1: intOp("pmulhw", m0F|0xE5, 2, commutes, sse2)}
	PMULHU    = laneOps{1: intOp("pmulhuw", m0F|0xE4, 2, commutes, sse2)}
	PMULUDQ   = intOp("pmuludq", m0F|0xF4, 8, commutes, sse2)
	PMULDQ    = intOp("pmuldq", m38|0x28, 8, commutes, sse41)
	PMADDWD   = vec("pmaddwd", layRVM, p66|m0F|0xF5, 4, integer|commutes|maskable, whole, sse2)
	PMADDUBSW = intOp("pmaddubsw", m38|0x04, 2, 0, ssse3)
	PSADBW    = vec("psadbw", layRVM, p66|m0F|0xF6, 8, integer|commutes, whole, sse2)
	PDPBUSD   = lanewise("pdpbusd", layRTVM, m38|0x50, 4, evexOnly, avx512VNNI)
	PMINS     = laneOps{
		intOp("pminsb", m38|0x38, 1, commutes, sse41),
		intOp("pminsw", m0F|0xEA, 2, commutes, sse2),
		intOp("pminsd", m38|0x39, 4, commutes, sse41),
		intOp("pminsq", m38|0x39, 8, commutes|evexOnly, 0),
	}
	PMAXS = laneOps{
		intOp("pmaxsb", m38|0x3C, 1, commutes, sse41),
		intOp("pmaxsw", m0F|0xEE, 2, commutes, sse2),
		intOp("pmaxsd", m38|0x3D, 4, commutes, sse41),
		intOp("pmaxsq", m38|0x3D, 8, commutes|evexOnly, 0),
	}
	PMINU = laneOps{
		intOp("pminub", m0F|0xDA, 1, commutes, sse2),
		intOp("pminuw", m38|0x3A, 2, commutes, sse41),
		intOp("pminud", m38|0x3B, 4, commutes, sse41),
		intOp("pminuq", m38|0x3B, 8, commutes|evexOnly, 0),
	}
	PMAXU = laneOps{
		intOp("pmaxub", m0F|0xDE, 1, commutes, sse2),
		intOp("pmaxuw", m38|0x3E, 2, commutes, sse41),
		intOp("pmaxud", m38|0x3F, 4, commutes, sse41),
		intOp("pmaxuq", m38|0x3F, 8, commutes|evexOnly, 0),
	}
	PABS = laneOps{
		lanewise("pabsb", layRM, m38|0x1C, 1, 0, ssse3),
		lanewise("pabsw", layRM, m38|0x1D, 2, 0, ssse3),
		lanewise("pabsd", layRM, m38|0x1E, 4, 0, ssse3),
		lanewise("pabsq", layRM, m38|0x1F, 8, evexOnly, 0),
	}
	PHMINPOSUW = vec("phminposuw", layRM, p66|m38|0x41, 2, noEVEX|only128, whole, sse41)
	POPCNTV    = evexLanes("popcnt", layRM, m38|0x54, m38|0x55, 0, avx512BITALG, avx512VPOPCNTDQ)
	PLZCNT     = evexLanes("plzcnt", layRM, 0, m38|0x44, 0, 0, avx512CD)
)

// Logic and shifts.
var (
	PAND     = bitwise("pand", 0xDB, commutes)
	PANDN    = bitwise("pandn", 0xDF, 0)
	POR      = bitwise("por", 0xEB, commutes)
	PXOR     = bitwise("pxor", 0xEF, commutes)
	ANDP     = packedOp("and", layRVM, m0F|0x54, commutes, sse2)
	ANDNP    = packedOp("andn", layRVM, m0F|0x55, 0, sse2)
	ORP      = packedOp("or", layRVM, m0F|0x56, commutes, sse2)
	XORP     = packedOp("xor", layRVM, m0F|0x57, commutes, sse2)
	PTERNLOG = evexLanes("pternlog", layRTVM, 0, m3A|0x25, imm8, 0, 0)

	PSLLI  = shiftByImm("psll", 6, 0x73, 0)
	PSRLI  = shiftByImm("psrl", 2, 0x73, 0)
	PSRAI  = shiftByImm("psra", 4, 0x72, evexOnly)
	PSLL   = shiftByCount("psll", 0xF1, 0xF3, 0)
	PSRL   = shiftByCount("psrl", 0xD1, 0xD3, 0)
	PSRA   = shiftByCount("psra", 0xE1, 0xE2, evexOnly)
	PSLLV  = shiftByLanes("psllv", 0x12, 0x47, 0)
	PSRLV  = shiftByLanes("psrlv", 0x10, 0x45, 0)
	PSRAV  = shiftByLanes("psrav", 0x11, 0x46, evexOnly)
	PSLLDQ = vec("pslldq", layVM, p66|m0F|0x73|digit(7), 1, integer|imm8|regOnly, whole, sse2)
	PSRLDQ = vec("psrldq", layVM, p66|m0F|0x73|digit(3), 1, integer|imm8|regOnly, whole, sse2)
	PROLI  = evexLanes("prol", layVM, 0, m0F|0x72|digit(1), imm8, 0, 0)
	PROLV  = evexLanes("prolv", layRVM, 0, m38|0x15, 0, 0, 0)
	PRORV  = evexLanes("prorv", layRVM, 0, m38|0x14, 0, 0, 0)
	PSHLDV = laneOps{
		1: lanewise("pshldvw", layRTVM, m38|0x70|w1, 2, evexOnly, avx512VBMI2),
		2: lanewise("pshldvd", layRTVM, m38|0x71, 4, evexOnly, avx512VBMI2),
		3: lanewise("pshldvq", layRTVM, m38|0x71, 8, evexOnly, avx512VBMI2),
	}
	PSHRDV = laneOps{
		1: lanewise("pshrdvw", layRTVM, m38|0x72|w1, 2, evexOnly, avx512VBMI2),
		2: lanewise("pshrdvd", layRTVM, m38|0x73, 4, evexOnly, avx512VBMI2),
		3: lanewise("pshrdvq", layRTVM, m38|0x73, 8, evexOnly, avx512VBMI2),
	}
)

// Floating-point arithmetic.
var (
	ADDF   = floatOp("add", layRVM, 0x58, commutes, sse2)
	MULF   = floatOp("mul", layRVM, 0x59, commutes, sse2)
	SUBF   = floatOp("sub", layRVM, 0x5C, 0, sse2)
	MINF   = floatOp("min", layRVM, 0x5D, 0, sse2)
	DIVF   = floatOp("div", layRVM, 0x5E, 0, sse2)
	MAXF   = floatOp("max", layRVM, 0x5F, 0, sse2)
	SQRTF  = floatOp("sqrt", layRM, 0x51, 0, sse2)
	ROUNDF = floatOps{
		vec("roundps vrndscaleps", layRM, p66|m3A|0x08, 4, imm8|maskable|broadcasts, whole, sse41),
		vec("roundpd vrndscalepd", layRM, p66|m3A|0x09|ew1, 8, imm8|maskable|broadcasts, whole, sse41),
		vec("roundss vrndscaless", layRVM, p66|m3A|0x0A, 4, imm8|only128, 4, sse41),
		vec("roundsd vrndscalesd", layRVM, p66|m3A|0x0B|ew1, 8, imm8|only128, 8, sse41),
	}
	FMADD  = fusedOp("fmadd", 0x98)
	FMSUB  = fusedOp("fmsub", 0x9A)
	FNMADD = fusedOp("fnmadd", 0x9C)
	FNMSUB = fusedOp("fnmsub", 0x9E)
)

// Comparisons and choices.
var (
	PCMPEQ = laneOps{
		intOp("pcmpeqb", m0F|0x74, 1, commutes|noEVEX, sse2),
		intOp("pcmpeqw", m0F|0x75, 2, commutes|noEVEX, sse2),
		intOp("pcmpeqd", m0F|0x76, 4, commutes|noEVEX, sse2),
		intOp("pcmpeqq", m38|0x29, 8, commutes|noEVEX, sse41),
	}
	PCMPGT = laneOps{
		intOp("pcmpgtb", m0F|0x64, 1, noEVEX, sse2),
		intOp("pcmpgtw", m0F|0x65, 2, noEVEX, sse2),
		intOp("pcmpgtd", m0F|0x66, 4, noEVEX, sse2),
		intOp("pcmpgtq", m38|0x37, 8, noEVEX, sse42),
	}
	CMPF  = floatOp("cmp", layRVM, 0xC2, imm8|noEVEX, sse2)
	COMIF = floatOps{
		ss: vec("comiss", layRM, m0F|0x2F, 4, setsFlags|only128, 4, sse2),
		sd: vec("comisd", layRM, p66|m0F|0x2F|ew1, 8, setsFlags|only128, 8, sse2),
	}
	UCOMIF = floatOps{
		ss: vec("ucomiss", layRM, m0F|0x2E, 4, setsFlags|only128, 4, sse2),
		sd: vec("ucomisd", layRM, p66|m0F|0x2E|ew1, 8, setsFlags|only128, 8, sse2),
	}
	MOVMSK = laneOps{
		0: vec("pmovmskb", layRM, p66|m0F|0xD7, 1, integer|noEVEX|regOnly, whole, sse2),
		2: vec("movmskps", layRM, m0F|0x50, 4, noEVEX|regOnly, whole, sse2),
		3: vec("movmskpd", layRM, p66|m0F|0x50, 8, noEVEX|regOnly, whole, sse2),
	}
	BLENDV = laneOps{
		0: vec("pblendvb", layRVMI, p66|m3A|0x4C, 1, integer|noEVEX, whole, avx),
		2: vec("blendvps", layRVMI, p66|m3A|0x4A, 4, noEVEX, whole, avx),
		3: vec("blendvpd", layRVMI, p66|m3A|0x4B, 8, noEVEX, whole, avx),
	}
	BLENDV0 = laneOps{
		0: define(row{name: "pblendvb", layout: layRTM, code: p66 | m38 | 0x10, extent: 16, lane: 1, needs: sse41}),
		2: define(row{name: "blendvps", layout: layRTM, code: p66 | m38 | 0x14, extent: 16, lane: 4, needs: sse41}),
		3: define(row{name: "blendvpd", layout: layRTM, code: p66 | m38 | 0x15, extent: 16, lane: 8, needs: sse41}),
	}

	PCMPK   = unmaskable(evexLanes("pcmp", layRVM, m3A|0x3F, m3A|0x1F, imm8, 0, 0))
	PCMPUK  = unmaskable(evexLanes("pcmpu", layRVM, m3A|0x3E, m3A|0x1E, imm8, 0, 0))
	PTESTM  = unmaskable(evexLanes("ptestm", layRVM, m38|0x26, m38|0x27, commutes, 0, 0))
	PTESTNM = unmaskable(evexLanes("ptestnm", layRVM, pF3|m38|0x26, pF3|m38|0x27, commutes, 0, 0))
	PBLENDM = unmaskable(evexLanes("pblendm", layRVM, m38|0x66, m38|0x64, blends, 0, 0))
	PMOVM2  = unmaskable(evexLanes("pmovm2", layRM, pF3|m38|0x28, pF3|m38|0x38, regOnly, 0, 0))
	PMOV2M  = laneOps{
		vec("pmovb2m", layRM, pF3|m38|0x29, 1, evexOnly|regOnly, whole, 0),
		vec("pmovw2m", layRM, pF3|m38|0x29|w1, 2, evexOnly|regOnly, whole, 0),
		vec("pmovd2m", layRM, pF3|m38|0x39, 4, evexOnly|regOnly, whole, 0),
		vec("pmovq2m", layRM, pF3|m38|0x39|w1, 8, evexOnly|regOnly, whole, 0),
	}
	CMPFK = floatOps{
		vec("cmpps", layRVM, m0F|0xC2, 4, imm8|evexOnly|broadcasts, whole, 0),
		vec("cmppd", layRVM, p66|m0F|0xC2|w1, 8, imm8|evexOnly|broadcasts, whole, 0),
		vec("cmpss", layRVM, pF3|m0F|0xC2, 4, imm8|evexOnly|only128, 4, 0),
		vec("cmpsd", layRVM, pF2|m0F|0xC2|w1, 8, imm8|evexOnly|only128, 8, 0),
	}
)

// Mask registers.
var (
	KAND    = maskOp("kand", layRVM, m0F|l1|0x41, maskSized|regOnly)
	KANDN   = maskOp("kandn", layRVM, m0F|l1|0x42, maskSized|regOnly)
	KOR     = maskOp("kor", layRVM, m0F|l1|0x45, maskSized|regOnly)
	KXOR    = maskOp("kxor", layRVM, m0F|l1|0x47, maskSized|regOnly)
	KNOT    = maskOp("knot", layRM, m0F|0x44, maskSized|regOnly)
	KORTEST = maskOp("kortest", layRM, m0F|0x98, maskSized|regOnly|setsFlags)
	KMOV    = maskOp("kmov", layRM, m0F|0x90, maskSized)
	KMOVM   = maskOp("kmov", layMR, m0F|0x91, maskSized|memOnly|stores)
	// These are indexed by the size of the mask, like lanes.
	KMOVIN = laneOps{
		maskOp("kmovb", layRM, p66|m0F|0x92, regOnly),
		maskOp("kmovw", layRM, m0F|0x92, regOnly),
		maskOp("kmovd", layRM, pF2|m0F|0x92, regOnly),
		maskOp("kmovq", layRM, pF2|m0F|w1|0x92, regOnly),
	}
	KMOVOUT = laneOps{
		maskOp("kmovb", layRM, p66|m0F|0x93, regOnly),
		maskOp("kmovw", layRM, m0F|0x93, regOnly),
		maskOp("kmovd", layRM, pF2|m0F|0x93, regOnly),
		maskOp("kmovq", layRM, pF2|m0F|w1|0x93, regOnly),
	}
	KSHIFTR = laneOps{
		maskOp("kshiftrb", layRM, p66|m3A|0x30, imm8|regOnly),
		maskOp("kshiftrw", layRM, p66|m3A|w1|0x30, imm8|regOnly),
		maskOp("kshiftrd", layRM, p66|m3A|0x31, imm8|regOnly),
		maskOp("kshiftrq", layRM, p66|m3A|w1|0x31, imm8|regOnly),
	}
	KUNPCK = laneOps{
		1: maskOp("kunpckbw", layRVM, p66|m0F|l1|0x4B, regOnly),
		2: maskOp("kunpckwd", layRVM, m0F|l1|0x4B, regOnly),
		3: maskOp("kunpckdq", layRVM, m0F|l1|w1|0x4B, regOnly),
	}
)

// Moves.
var (
	MOVAPS  = vec("movaps", layRM, m0F|0x28, 4, regOnly, whole, sse2)
	MOVUPS  = vec("movups", layRM, m0F|0x10, 4, 0, whole, sse2)
	MOVUPSM = vec("movups", layMR, m0F|0x11, 4, stores|memOnly, whole, sse2)
	MOVNTPS = vec("movntps", layMR, m0F|0x2B, 4, stores|memOnly, whole, sse2)
	MOVDQU  = laneOps{
		vec("movdqu8", layRM, pF2|m0F|0x6F, 1, evexOnly|maskable, whole, 0),
		vec("movdqu16", layRM, pF2|m0F|w1|0x6F, 2, evexOnly|maskable, whole, 0),
		vec("movdqu32", layRM, pF3|m0F|0x6F, 4, evexOnly|maskable, whole, 0),
		vec("movdqu64", layRM, pF3|m0F|w1|0x6F, 8, evexOnly|maskable, whole, 0),
	}
	MOVDQUM = laneOps{
		vec("movdqu8", layMR, pF2|m0F|0x7F, 1, evexOnly|stores|memOnly, whole, 0),
		vec("movdqu16", layMR, pF2|m0F|w1|0x7F, 2, evexOnly|stores|memOnly, whole, 0),
		vec("movdqu32", layMR, pF3|m0F|0x7F, 4, evexOnly|stores|memOnly, whole, 0),
		vec("movdqu64", layMR, pF3|m0F|w1|0x7F, 8, evexOnly|stores|memOnly, whole, 0),
	}
	// MOVLOW and MOVLOWM load and store the low lane. A load clears the rest.
	MOVLOW = laneOps{
		2: vec("movss", layRM, pF3|m0F|0x10, 4, memOnly|only128, 4, sse2),
		3: vec("movsd", layRM, pF2|m0F|ew1|0x10, 8, memOnly|only128, 8, sse2),
	}
	MOVLOWM = laneOps{
		2: vec("movss", layMR, pF3|m0F|0x11, 4, memOnly|stores|only128, 4, sse2),
		3: vec("movsd", layMR, pF2|m0F|ew1|0x11, 8, memOnly|stores|only128, 8, sse2),
	}
	MERGELOW = laneOps{
		2: vec("movss", layRVM, pF3|m0F|0x10, 4, regOnly|only128, 4, sse2),
		3: vec("movsd", layRVM, pF2|m0F|ew1|0x10, 8, regOnly|only128, 8, sse2),
	}
	MOVQ  = vec("movq", layRM, pF3|m0F|ew1|0x7E, 8, only128, 8, sse2)
	MOVIN = laneOps{
		2: vec("movd", layRM, p66|m0F|0x6E, 4, only128, 4, sse2),
		3: vec("movq", layRM, p66|m0F|w1|0x6E, 8, only128, 8, sse2),
	}
	MOVOUT = laneOps{
		2: vec("movd", layMR, p66|m0F|0x7E, 4, only128|stores, 4, sse2),
		3: vec("movq", layMR, p66|m0F|w1|0x7E, 8, only128|stores, 8, sse2),
	}
	MOVHPS  = vec("movhps", layRVM, m0F|0x16, 8, memOnly|only128, 8, sse2)
	MOVHPSM = vec("movhps", layMR, m0F|0x17, 8, memOnly|stores|only128, 8, sse2)
	PINSR   = laneOps{
		vec("pinsrb", layRVM, p66|m3A|0x20, 1, imm8|only128, 1, sse41),
		vec("pinsrw", layRVM, p66|m0F|0xC4, 2, imm8|only128, 2, sse2),
		vec("pinsrd", layRVM, p66|m3A|0x22, 4, imm8|only128, 4, sse41),
		vec("pinsrq", layRVM, p66|m3A|w1|0x22, 8, imm8|only128, 8, sse41),
	}
	PEXTR = laneOps{
		vec("pextrb", layMR, p66|m3A|0x14, 1, imm8|only128|stores, 1, sse41),
		vec("pextrw", layMR, p66|m3A|0x15, 2, imm8|only128|stores, 2, sse41),
		vec("pextrd", layMR, p66|m3A|0x16, 4, imm8|only128|stores, 4, sse41),
		vec("pextrq", layMR, p66|m3A|w1|0x16, 8, imm8|only128|stores, 8, sse41),
	}
	PEXTRW   = vec("pextrw", layRM, p66|m0F|0xC5, 2, imm8|only128|regOnly, whole, sse2)
	INSERTPS = vec("insertps", layRVM, p66|m3A|0x21, 4, imm8|only128, 4, sse41)

	MASKMOV = laneOps{
		2: vec("maskmovps", layRVM, p66|m38|0x2C, 4, memOnly|noEVEX, whole, avx),
		3: vec("maskmovpd", layRVM, p66|m38|0x2D, 8, memOnly|noEVEX, whole, avx),
	}
	MASKMOVM = laneOps{
		2: vec("maskmovps", layMVR, p66|m38|0x2E, 4, memOnly|noEVEX|stores, whole, avx),
		3: vec("maskmovpd", layMVR, p66|m38|0x2F, 8, memOnly|noEVEX|stores, whole, avx),
	}
	PCOMPRESS = perLane(evexLanes("pcompress", layMR, m38|0x63, m38|0x8B, 0, avx512VBMI2, 0))
	PEXPAND   = perLane(evexLanes("pexpand", layRM, m38|0x62, m38|0x89, 0, avx512VBMI2, 0))
	// Gathers and scatters are indexed by whether the indices have 64 bits, and then by the lanes.
	GATHER = [2]laneOps{
		{
			2: vec("pgatherdd", layRTMV, p66|m38|0x90, 4, memOnly|noEVEX|vectorIndex, 4, avx2),
			3: vec("pgatherdq", layRTMV, p66|m38|w1|0x90, 8, memOnly|noEVEX|vectorIndex|halfIndex, 8, avx2),
		},
		{
			2: vec("pgatherqd", layRTMV, p66|m38|0x91, 4, memOnly|noEVEX|vectorIndex|halfReg, 4, avx2),
			3: vec("pgatherqq", layRTMV, p66|m38|w1|0x91, 8, memOnly|noEVEX|vectorIndex, 8, avx2),
		},
	}
	GATHERK = [2]laneOps{
		{
			2: vec("pgatherdd", layRTM, p66|m38|0x90, 4, memOnly|evexOnly|vectorIndex, 4, 0),
			3: vec("pgatherdq", layRTM, p66|m38|w1|0x90, 8, memOnly|evexOnly|vectorIndex|halfIndex, 8, 0),
		},
		{
			2: vec("pgatherqd", layRTM, p66|m38|0x91, 4, memOnly|evexOnly|vectorIndex|halfReg, 4, 0),
			3: vec("pgatherqq", layRTM, p66|m38|w1|0x91, 8, memOnly|evexOnly|vectorIndex, 8, 0),
		},
	}
	SCATTER = [2]laneOps{
		{
			2: vec("pscatterdd", layMR, p66|m38|0xA0, 4, memOnly|evexOnly|vectorIndex|stores, 4, 0),
			3: vec("pscatterdq", layMR, p66|m38|w1|0xA0, 8, memOnly|evexOnly|vectorIndex|stores|halfIndex, 8, 0),
		},
		{
			2: vec("pscatterqd", layMR, p66|m38|0xA1, 4, memOnly|evexOnly|vectorIndex|stores|halfReg, 4, 0),
			3: vec("pscatterqq", layMR, p66|m38|w1|0xA1, 8, memOnly|evexOnly|vectorIndex|stores, 8, 0),
		},
	}
	VZEROUPPER = define(row{name: "vzeroupper", code: m0F | 0x77, attrs: vexOnly, needs: avx})
)

// Shuffles.
var (
	PUNPCKL = laneOps{
		intOp("punpcklbw", m0F|0x60, 1, 0, sse2),
		intOp("punpcklwd", m0F|0x61, 2, 0, sse2),
		intOp("punpckldq", m0F|0x62, 4, 0, sse2),
		intOp("punpcklqdq", m0F|0x6C, 8, 0, sse2),
	}
	PUNPCKH = laneOps{
		intOp("punpckhbw", m0F|0x68, 1, 0, sse2),
		intOp("punpckhwd", m0F|0x69, 2, 0, sse2),
		intOp("punpckhdq", m0F|0x6A, 4, 0, sse2),
		intOp("punpckhqdq", m0F|0x6D, 8, 0, sse2),
	}
	UNPCKL   = packedOp("unpckl", layRVM, m0F|0x14, 0, sse2)
	UNPCKH   = packedOp("unpckh", layRVM, m0F|0x15, 0, sse2)
	SHUFP    = packedOp("shuf", layRVM, m0F|0xC6, imm8, sse2)
	PSHUFD   = lanewise("pshufd", layRM, m0F|0x70, 4, imm8, sse2)
	PSHUFLW  = lanewise("pshuflw", layRM, pF2|m0F|0x70, 2, imm8, sse2)
	PSHUFHW  = lanewise("pshufhw", layRM, pF3|m0F|0x70, 2, imm8, sse2)
	PSHUFB   = intOp("pshufb", m38|0x00, 1, 0, ssse3)
	PALIGNR  = intOp("palignr", m3A|0x0F, 1, imm8, ssse3)
	PBLENDW  = intOp("pblendw", m3A|0x0E, 2, imm8|noEVEX, sse41)
	BLENDPS  = vec("blendps", layRVM, p66|m3A|0x0C, 4, imm8|noEVEX, whole, sse41)
	PERMILPS = vec("permilps", layRM, p66|m3A|0x04, 4, imm8|maskable|broadcasts, whole, avx)
	PERMILV  = vec("permilps", layRVM, p66|m38|0x0C, 4, maskable|broadcasts, whole, avx)
	PERM2F   = vec("perm2f128", layRVM, p66|m3A|0x06, 8, imm8|noEVEX|atLeast256, whole, avx)
	PERMQI   = lanewise("permq", layRM, m3A|w1|0x00, 8, imm8|atLeast256, avx2)
	SHUF128  = lanewise("shufi64x2", layRVM, m3A|0x43, 8, imm8|evexOnly|atLeast256, 0)
	ALIGN    = evexLanes("align", layRVM, 0, m3A|0x03, imm8, 0, 0)
	// PERM takes the indices and then the vector; PERMT2 a vector, the indices and a vector; PERMI2 the indices first.
	PERM = laneOps{
		intOp("permb", m38|0x8D, 1, evexOnly, avx512VBMI),
		intOp("permw", m38|w1|0x8D, 2, evexOnly, 0),
		intOp("permd", m38|0x36, 4, atLeast256, avx2),
		intOp("permq", m38|0x36, 8, evexOnly|atLeast256, 0),
	}
	PERMT2 = permuteTwo("permt2", 0x7D)
	PERMI2 = permuteTwo("permi2", 0x75)

	PACKSS = laneOps{
		vec("packsswb", layRVM, p66|m0F|0x63, 1, integer, whole, sse2),
		vec("packssdw", layRVM, p66|m0F|0x6B, 2, integer, whole, sse2),
	}
	PACKUS = laneOps{
		vec("packuswb", layRVM, p66|m0F|0x67, 1, integer, whole, sse2),
		vec("packusdw", layRVM, p66|m38|0x2B, 2, integer, whole, sse41),
	}

	INSERT128  = vec("insertf128 vinsertf32x4", layRVM, p66|m3A|0x18, 4, imm8|atLeast256, 16, avx)
	INSERT256  = vec("insertf64x4", layRVM, p66|m3A|w1|0x1A, 8, imm8|evexOnly|only512, 32, 0)
	EXTRACT128 = vec("extractf128 vextractf32x4", layMR, p66|m3A|0x19, 4, imm8|atLeast256|stores, 16, avx)
	EXTRACT256 = vec("extractf64x4", layMR, p66|m3A|w1|0x1B, 8, imm8|evexOnly|only512|stores, 32, 0)

	PBROADCAST = laneOps{
		vec("pbroadcastb", layRM, p66|m38|0x78, 1, maskable, 1, avx2),
		vec("pbroadcastw", layRM, p66|m38|0x79, 2, maskable, 2, avx2),
		vec("pbroadcastd", layRM, p66|m38|0x58, 4, maskable, 4, avx2),
		vec("pbroadcastq", layRM, p66|m38|ew1|0x59, 8, maskable, 8, avx2),
	}
	// BROADCASTR broadcasts a general register, and BROADCASTM memory where there is no AVX2.
	BROADCASTR = laneOps{
		vec("pbroadcastb", layRM, p66|m38|0x7A, 1, evexOnly|regOnly|maskable, 4, 0),
		vec("pbroadcastw", layRM, p66|m38|0x7B, 2, evexOnly|regOnly|maskable, 4, 0),
		vec("pbroadcastd", layRM, p66|m38|0x7C, 4, evexOnly|regOnly|maskable, 4, 0),
		vec("pbroadcastq", layRM, p66|m38|w1|0x7C, 8, evexOnly|regOnly|maskable, 8, 0),
	}
	BROADCASTM = laneOps{
		2: vec("broadcastss", layRM, p66|m38|0x18, 4, memOnly, 4, avx),
		3: vec("broadcastsd", layRM, p66|m38|ew1|0x19, 8, memOnly|atLeast256, 8, avx),
	}
	MOVDDUP = vec("movddup", layRM, pF2|m0F|ew1|0x12, 8, only128, 8, sse3)
)

// insertPart and extractPart return the instructions that move 16 or 32 bytes into and out of a wider register.
func insertPart(bytes int) mach.Opcode  { return either(bytes == 16, INSERT128, INSERT256) }
func extractPart(bytes int) mach.Opcode { return either(bytes == 16, EXTRACT128, EXTRACT256) }

// Conversions.
var (
	PMOVSX = resizeOp("pmovsx", 0x20, false)
	PMOVZX = resizeOp("pmovzx", 0x30, false)
	PMOV   = resizeOp("pmov", 0x30, true)
	PMOVS  = resizeOp("pmovs", 0x20, true)
	PMOVUS = resizeOp("pmovus", 0x10, true)

	CVTPS2PD = convert("cvtps2pd", 0x5A, 4, 8, 0)
	CVTPD2PS = convert("cvtpd2ps", p66|0x5A, 8, 4, 0)
	CVTSS2SD = vec("cvtss2sd", layRVM, pF3|m0F|0x5A, 8, only128, 4, sse2)
	CVTSD2SS = vec("cvtsd2ss", layRVM, pF2|m0F|ew1|0x5A, 4, only128, 8, sse2)
	CVTPH2PS = vec("cvtph2ps", layRM, p66|m38|0x13, 4, maskable, half, f16c)
	CVTPS2PH = vec("cvtps2ph", layMR, p66|m3A|0x1D, 2, imm8|stores, half, f16c)

	CVTS2P = convertOps{
		{convert("cvtdq2ps", 0x5B, 4, 4, 0), convert("cvtqq2ps", 0x5B, 8, 4, evexOnly)},
		{convert("cvtdq2pd", pF3|0xE6, 4, 8, 0), convert("cvtqq2pd", pF3|0xE6, 8, 8, evexOnly)},
	}
	CVTU2P = convertOps{
		{convert("cvtudq2ps", pF2|0x7A, 4, 4, evexOnly), convert("cvtuqq2ps", pF2|0x7A, 8, 4, evexOnly)},
		{convert("cvtudq2pd", pF3|0x7A, 4, 8, evexOnly), convert("cvtuqq2pd", pF3|0x7A, 8, 8, evexOnly)},
	}
	CVTP2S = convertOps{
		{convert("cvttps2dq", pF3|0x5B, 4, 4, 0), convert("cvttps2qq", p66|0x7A, 4, 8, evexOnly)},
		{convert("cvttpd2dq", p66|0xE6, 8, 4, 0), convert("cvttpd2qq", p66|0x7A, 8, 8, evexOnly)},
	}
	CVTP2U = convertOps{
		{convert("cvttps2udq", 0x78, 4, 4, evexOnly), convert("cvttps2uqq", p66|0x78, 4, 8, evexOnly)},
		{convert("cvttpd2udq", 0x78, 8, 4, evexOnly), convert("cvttpd2uqq", p66|0x78, 8, 8, evexOnly)},
	}
	CVTS2F  = fromGPR("cvtsi2", 0x2A, 0)
	CVTU2F  = fromGPR("cvtusi2", 0x7B, evexOnly)
	CVTF2S  = toGPR("cvtt", "2si", 0x2C, 0)
	CVTF2U  = toGPR("cvtt", "2usi", 0x78, evexOnly)
	RINTF2S = toGPR("cvt", "2si", 0x2D, 0)
)

// Pseudo-instructions that read no register, so that the allocator can repeat them. Each is its row with
// the result as every source.
var (
	ZEROV = vec("xorps", layRVM, m0F|0x57, 4, selfSourced|regOnly|only128, whole, sse2)
	ONESV = vec("pcmpeqd", layRVM, p66|m0F|0x76, 4, selfSourced|regOnly|noEVEX|integer, whole, sse2)
	ONESZ = vec("pternlogd", layRVM, p66|m3A|0x25, 4, selfSourced|regOnly|evexOnly|imm8, whole, 0)
	ZEROK = maskOp("kxor", layRVM, m0F|l1|0x47, maskSized|regOnly|selfSourced)
	ONESK = maskOp("kxnor", layRVM, m0F|l1|0x46, maskSized|regOnly|selfSourced)
)
