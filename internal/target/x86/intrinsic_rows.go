package x86

import "github.com/weft/weft/internal/mach"

// The instructions here are selected only for intrinsics.

// alternating defines an instruction of SSE3 whose prefix is F2 for floats and 66 for doubles.
func alternating(name string, code encoding) floatOps {
	return floatOps{
		ps: vec(name+"ps", layRVM, pF2|m0F|code, 4, noEVEX, whole, sse3),
		pd: vec(name+"pd", layRVM, p66|m0F|code, 8, noEVEX, whole, sse3),
	}
}

// estimate defines an approximation that exists only for floats.
func estimate(name string, code encoding) floatOps {
	return floatOps{
		ps: vec(name+"ps", layRM, m0F|code, 4, noEVEX, whole, sse2),
		ss: vec(name+"ss", layRVM, pF3|m0F|code, 4, noEVEX|only128, 4, sse2),
	}
}

// evexFloats defines a family of AVX-512 whose scalar forms have the next opcode, and one source more if need be.
func evexFloats(name string, packed layout, code encoding, a attrs) floatOps {
	code, a = code|p66, a|evexOnly
	single := either(packed == layRM, layRVM, packed)
	return floatOps{
		vec(name+"ps", packed, code, 4, a|maskable|broadcasts, whole, 0),
		vec(name+"pd", packed, code|w1, 8, a|maskable|broadcasts, whole, 0),
		vec(name+"ss", single, code+1, 4, a|only128|takesMask, 4, 0),
		vec(name+"sd", single, code+1|w1, 8, a|only128|takesMask, 8, 0),
	}
}

func alternatingFused(name string, code encoding) (ops fusedOps) {
	for i, order := range [...]string{"132", "213", "231"} {
		c := p66 | m38 | code + encoding(i)<<4
		ops[i].ps = vec(name+order+"ps", layRTVM, c, 4, maskable|broadcasts|rounds, whole, fma)
		ops[i].pd = vec(name+order+"pd", layRTVM, c|w1, 8, maskable|broadcasts|rounds, whole, fma)
	}
	return ops
}

// hashing defines an instruction of the SHA extension, which has only a legacy form.
func hashing(name string, code encoding, a attrs) mach.Opcode {
	return define(row{name: name, layout: layRTM, code: code, attrs: a | noEVEX, lane: 4, extent: 16, needs: sha})
}

// Floating point.
var (
	ADDSUBF, HADDF, HSUBF = alternating("addsub", 0xD0), alternating("hadd", 0x7C), alternating("hsub", 0x7D)
	RCPF, RSQRTF          = estimate("rcp", 0x53), estimate("rsqrt", 0x52)
	FMADDSUB, FMSUBADD    = alternatingFused("fmaddsub", 0x96), alternatingFused("fmsubadd", 0x97)

	DOTF = floatOps{
		ps: vec("dpps", layRVM, p66|m3A|0x40, 4, imm8|noEVEX, whole, sse41),
		pd: vec("dppd", layRVM, p66|m3A|0x41, 8, imm8|noEVEX|only128, whole, sse41),
	}
	TESTF = floatOps{
		ps: vec("testps", layRM, p66|m38|0x0E, 4, noEVEX|setsFlags, whole, avx),
		pd: vec("testpd", layRM, p66|m38|0x0F, 8, noEVEX|setsFlags, whole, avx),
	}
	PERMILF = floatOps{ps: PERMILV, pd: vec("permilpd", layRVM, p66|m38|ew1|0x0D, 8, maskable|broadcasts, whole, avx)}
	PERMF   = floatOps{
		ps: vec("permps", layRVM, p66|m38|0x16, 4, maskable|broadcasts|atLeast256, whole, avx2),
		pd: vec("permpd", layRVM, p66|m38|w1|0x16, 8, maskable|broadcasts|atLeast256|evexOnly, whole, 0),
	}

	RCP14F   = evexFloats("rcp14", layRM, m38|0x4C, 0)
	RSQRT14F = evexFloats("rsqrt14", layRM, m38|0x4E, 0)
	GETEXPF  = evexFloats("getexp", layRM, m38|0x42, quiets)
	GETMANTF = evexFloats("getmant", layRM, m3A|0x26, imm8|quiets)
	REDUCEF  = evexFloats("reduce", layRM, m3A|0x56, imm8|quiets)
	RANGEF   = evexFloats("range", layRVM, m3A|0x50, imm8|quiets)
	SCALEF   = evexFloats("scalef", layRVM, m38|0x2C, rounds)
	FIXUPF   = evexFloats("fixupimm", layRTVM, m3A|0x54, imm8|quiets)
	// RNDSCALEF is ROUNDF with all eight bits of its immediate.
	RNDSCALEF = floatOps{
		vec("rndscaleps", layRM, p66|m3A|0x08, 4, imm8|evexOnly|quiets|maskable|broadcasts, whole, 0),
		vec("rndscalepd", layRM, p66|m3A|w1|0x09, 8, imm8|evexOnly|quiets|maskable|broadcasts, whole, 0),
		vec("rndscaless", layRVM, p66|m3A|0x0A, 4, imm8|evexOnly|quiets|only128|takesMask, 4, 0),
		vec("rndscalesd", layRVM, p66|m3A|w1|0x0B, 8, imm8|evexOnly|quiets|only128|takesMask, 8, 0),
	}
	CLASSF = floatOps{
		vec("fpclassps", layRM, p66|m3A|0x66, 4, imm8|evexOnly|maskFirst|regOnly|takesMask, whole, 0),
		vec("fpclasspd", layRM, p66|m3A|w1|0x66, 8, imm8|evexOnly|maskFirst|regOnly|takesMask, whole, 0),
		vec("fpclassss", layRM, p66|m3A|0x67, 4, imm8|evexOnly|maskFirst|only128, 4, 0),
		vec("fpclasssd", layRM, p66|m3A|w1|0x67, 8, imm8|evexOnly|maskFirst|only128, 8, 0),
	}

	// These round as MXCSR says, where CVTP2S and its like truncate.
	RINTP2S = convertOps{
		{convert("cvtps2dq", p66|0x5B, 4, 4, rounds), convert("cvtps2qq", p66|0x7B, 4, 8, evexOnly|rounds)},
		{convert("cvtpd2dq", pF2|0xE6, 8, 4, rounds), convert("cvtpd2qq", p66|0x7B, 8, 8, evexOnly|rounds)},
	}
	RINTP2U = convertOps{
		{convert("cvtps2udq", 0x79, 4, 4, evexOnly|rounds), convert("cvtps2uqq", p66|0x79, 4, 8, evexOnly|rounds)},
		{convert("cvtpd2udq", 0x79, 8, 4, evexOnly|rounds), convert("cvtpd2uqq", p66|0x79, 8, 8, evexOnly|rounds)},
	}
	RINTF2U = toGPR("cvt", "2usi", 0x79, evexOnly|gprFirst|rounds)
)

// Integers in vectors.
var (
	PHADD     = laneOps{1: intOp("phaddw", m38|0x01, 2, noEVEX, ssse3), 2: intOp("phaddd", m38|0x02, 4, noEVEX, ssse3)}
	PHSUB     = laneOps{1: intOp("phsubw", m38|0x05, 2, noEVEX, ssse3), 2: intOp("phsubd", m38|0x06, 4, noEVEX, ssse3)}
	PHADDSW   = intOp("phaddsw", m38|0x03, 2, noEVEX, ssse3)
	PHSUBSW   = intOp("phsubsw", m38|0x07, 2, noEVEX, ssse3)
	PMULHRSW  = intOp("pmulhrsw", m38|0x0B, 2, commutes, ssse3)
	MPSADBW   = intOp("mpsadbw", m3A|0x42, 2, imm8|noEVEX, sse41)
	DBPSADBW  = intOp("dbpsadbw", m3A|0x42, 2, imm8|evexOnly, 0)
	PTEST     = vec("ptest", layRM, p66|m38|0x17, 8, noEVEX|setsFlags, whole, sse41)
	LDDQU     = vec("lddqu", layRM, pF2|m0F|0xF0, 1, noEVEX|memOnly, whole, sse3)
	MASKMOVDQ = vec("maskmovdqu", layRM, p66|m0F|0xF7, 1, noEVEX|only128|regOnly|untimed, whole, sse2)
	PSIGN     = laneOps{
		intOp("psignb", m38|0x08, 1, noEVEX, ssse3),
		intOp("psignw", m38|0x09, 2, noEVEX, ssse3),
		intOp("psignd", m38|0x0A, 4, noEVEX, ssse3),
	}

	PCMPESTRM = vec("pcmpestrm", layRM, p66|m3A|0x60, 1, imm8|noEVEX|only128|setsFlags, whole, sse42)
	PCMPESTRI = vec("pcmpestri", layRM, p66|m3A|0x61, 1, imm8|noEVEX|only128|setsFlags, whole, sse42)
	PCMPISTRM = vec("pcmpistrm", layRM, p66|m3A|0x62, 1, imm8|noEVEX|only128|setsFlags, whole, sse42)
	PCMPISTRI = vec("pcmpistri", layRM, p66|m3A|0x63, 1, imm8|noEVEX|only128|setsFlags, whole, sse42)

	PCONFLICT   = evexLanes("pconflict", layRM, 0, m38|0xC4, 0, 0, avx512CD)
	PMULTISHIFT = vec("pmultishiftqb", layRVM, p66|m38|w1|0x83, 1, evexOnly|maskable, whole, avx512VBMI)
	PSHUFBITQMB = vec("pshufbitqmb", layRVM, p66|m38|0x8F, 1, evexOnly|maskFirst, whole, avx512BITALG)
	PDPBUSDS    = lanewise("pdpbusds", layRTVM, m38|0x51, 4, evexOnly, avx512VNNI)
	PDPWSSD     = lanewise("pdpwssd", layRTVM, m38|0x52, 4, evexOnly|commutes, avx512VNNI)
	PDPWSSDS    = lanewise("pdpwssds", layRTVM, m38|0x53, 4, evexOnly|commutes, avx512VNNI)
	PMADD52L    = lanewise("pmadd52luq", layRTVM, m38|0xB4, 8, evexOnly|commutes, avx512IFMA)
	PMADD52H    = lanewise("pmadd52huq", layRTVM, m38|0xB5, 8, evexOnly|commutes, avx512IFMA)

	KADD  = maskOp("kadd", layRVM, m0F|l1|0x4A, maskSized|regOnly)
	KTEST = maskOp("ktest", layRM, m0F|0x99, maskSized|regOnly|setsFlags)
)

// Cryptography and checksums.
var (
	AESENC     = vec("aesenc", layRVM, p66|m38|0xDC, 16, integer, whole, aes)
	AESENCLAST = vec("aesenclast", layRVM, p66|m38|0xDD, 16, integer, whole, aes)
	AESDEC     = vec("aesdec", layRVM, p66|m38|0xDE, 16, integer, whole, aes)
	AESDECLAST = vec("aesdeclast", layRVM, p66|m38|0xDF, 16, integer, whole, aes)
	AESIMC     = vec("aesimc", layRM, p66|m38|0xDB, 16, noEVEX|only128, whole, aes)
	AESKEYGEN  = vec("aeskeygenassist", layRM, p66|m3A|0xDF, 16, imm8|noEVEX|only128, whole, aes)
	PCLMUL     = vec("pclmulqdq", layRVM, p66|m3A|0x44, 16, imm8|integer, whole, pclmul)

	GFMUL       = vec("gf2p8mulb", layRVM, p66|m38|0xCF, 1, maskable|commutes, whole, gfni)
	GFAFFINE    = vec("gf2p8affineqb", layRVM, p66|m3A|vw1|0xCE, 1, imm8|maskable, whole, gfni)
	GFAFFINEINV = vec("gf2p8affineinvqb", layRVM, p66|m3A|vw1|0xCF, 1, imm8|maskable, whole, gfni)

	SHA1RNDS4   = hashing("sha1rnds4", m3A|0xCC, imm8)
	SHA1NEXTE   = hashing("sha1nexte", m38|0xC8, 0)
	SHA1MSG1    = hashing("sha1msg1", m38|0xC9, 0)
	SHA1MSG2    = hashing("sha1msg2", m38|0xCA, 0)
	SHA256RNDS2 = hashing("sha256rnds2", m38|0xCB, 0)
	SHA256MSG1  = hashing("sha256msg1", m38|0xCC, 0)
	SHA256MSG2  = hashing("sha256msg2", m38|0xCD, 0)

	CRC32 = scalar("crc32", layRTM, pF2|m38|0xF1, anyWidth|wordFirst, crc32)
	BEXTR = scalar("bextr", layRMV, m38|0xF7, sized|vexOnly|setsFlags, bmi)
)

// The oldest tables leave out what only intrinsics and inline assembly can ask of their rows.
func init() {
	add := func(a attrs, ops ...mach.Opcode) {
		for _, op := range ops {
			if isRow(op) {
				rows[op].attrs |= a
			}
		}
	}
	floats := func(a attrs, families ...floatOps) {
		for _, ops := range families {
			add(a, ops.ps, ops.pd)
			add(a|takesMask, ops.ss, ops.sd)
		}
	}
	conversions := func(a attrs, families ...convertOps) {
		for _, ops := range families {
			add(a, ops[0][0], ops[0][1], ops[1][0], ops[1][1])
		}
	}
	floats(rounds, ADDF, SUBF, MULF, DIVF, SQRTF)
	for _, ops := range [...]fusedOps{FMADD, FMSUB, FNMADD, FNMSUB} {
		floats(rounds, ops[:]...)
	}
	floats(quiets, MINF, MAXF, CMPFK)
	conversions(rounds, CVTS2P, CVTU2P, CVTS2F, CVTU2F, RINTF2S)
	conversions(quiets, CVTP2S, CVTP2U, CVTF2S, CVTF2U)
	for _, exact := range [...]mach.Opcode{CVTS2P[1][0], CVTU2P[1][0], CVTS2F[1][0], CVTU2F[1][0]} {
		rows[exact].attrs &^= rounds // a double holds every integer of 32 bits
	}
	add(rounds, CVTPD2PS, CVTSD2SS)
	add(quiets, CVTPS2PD, CVTSS2SD, CVTPH2PS, CVTPS2PH, COMIF.ss, COMIF.sd, UCOMIF.ss, UCOMIF.sd)
	add(takesMask, CVTSD2SS, CVTSS2SD, CVTPS2PH, MERGELOW[2], MERGELOW[3], MOVLOW[2], MOVLOW[3], MOVLOWM[2], MOVLOWM[3],
		PACKSS[0], PACKSS[1], PACKUS[0], PACKUS[1], MOVAPS, MOVUPS, MOVUPSM, MOVDDUP, BROADCASTM[2], BROADCASTM[3],
		INSERT128, INSERT256, EXTRACT128, EXTRACT256)
	for _, ops := range [...]resizeOps{PMOV, PMOVS, PMOVUS} {
		for _, to := range ops {
			add(takesMask, to[:]...)
		}
	}
}
