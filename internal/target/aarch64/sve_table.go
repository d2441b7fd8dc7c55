package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

func sveRow(text string, bits uint32, shapes fixed.Shapes, traits fixed.Traits) mach.Opcode {
	return rowWith(sve, text, bits, shapes, traits)
}

func sized(text string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return sveRow(text+"<size>", bits, shapes, 0)
}

func unsized(text string, bits uint32) mach.Opcode { return sveRow(text, bits, integers, 0) }

func free(name string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return sized(name+" <Zd>, <Zn>, <Zm>", bits, shapes)
}

func governed(name string, bits uint32, shapes fixed.Shapes, traits fixed.Traits) mach.Opcode {
	return sveRow(name+" <Zd>, <Gg>/m, <Z=>, <Zn><size>", bits, shapes, traits)
}

// merging overwrites its source, or it would wait for the last writer of another register.
func merging(name string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return sized(name+" <Zd>, <Gg>/m, <Zn=>", bits, shapes)
}

func accumulating(name string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return sized(name+" <Zd>, <Gg>/m<U=>, <Zn>, <Zm>", bits, shapes)
}

func compares(name string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return sveRow(name+" <Pd>, <Gg>/z, <Zn>, <Zm><size>", bits, shapes, fixed.SetsFlags)
}

func folding(name string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return sized(name+" <Fd>, <Gg>, <Zn>", bits, shapes)
}

func onMasks(name string, bits uint32) mach.Opcode {
	return unsized(name+" <PBd>, <Gg>/z, <PBn>, <PBm>", bits)
}

// The operations that are one row without a predicate, and with one.
var (
	freeRows = [ir.NumOps]mach.Opcode{
		ir.Add: free("add", 0x04200000, integers), ir.Sub: free("sub", 0x04200400, integers),
		ir.SAddSat: free("sqadd", 0x04201000, integers), ir.UAddSat: free("uqadd", 0x04201400, integers),
		ir.SSubSat: free("sqsub", 0x04201800, integers), ir.USubSat: free("uqsub", 0x04201C00, integers),
		ir.And: unsized("and <ZDd>, <ZDn>, <ZDm>", 0x04203000), ir.Or: ZORR, ir.Xor: unsized("eor <ZDd>, <ZDn>, <ZDm>", 0x04A03000),
		ir.FAdd: free("fadd", 0x65000000, words), ir.FSub: free("fsub", 0x65000400, words), ir.FMul: free("fmul", 0x65000800, words),
	}
	shiftRows = [ir.NumOps]mach.Opcode{
		ir.Shl: unsized("lsl <Zd>, <Zn>, #<zleft>", 0x04209C00), ir.LShr: unsized("lsr <Zd>, <Zn>, #<zright>", 0x04209400),
		ir.AShr: unsized("asr <Zd>, <Zn>, #<zright>", 0x04209000),
	}
	governedRows = [ir.NumOps]mach.Opcode{
		ir.Mul: governed("mul", 0x04100000, integers, fixed.Commutes), ir.SDiv: governed("sdiv", 0x04140000, words, 0), ir.UDiv: governed("udiv", 0x04150000, words, 0),
		ir.SMulHi: governed("smulh", 0x04120000, integers, fixed.Commutes), ir.UMulHi: governed("umulh", 0x04130000, integers, fixed.Commutes),
		ir.SMax: governed("smax", 0x04080000, integers, fixed.Commutes), ir.UMax: governed("umax", 0x04090000, integers, fixed.Commutes),
		ir.SMin: governed("smin", 0x040A0000, integers, fixed.Commutes), ir.UMin: governed("umin", 0x040B0000, integers, fixed.Commutes),
		ir.SAbsDiff: governed("sabd", 0x040C0000, integers, fixed.Commutes), ir.UAbsDiff: governed("uabd", 0x040D0000, integers, fixed.Commutes),
		ir.AShr: governed("asr", 0x04108000, integers, 0), ir.LShr: governed("lsr", 0x04118000, integers, 0), ir.Shl: governed("lsl", 0x04138000, integers, 0),
		ir.Abs: merging("abs", 0x0416A000, integers), ir.Ctlz: merging("clz", 0x0419A000, integers), ir.CtPop: merging("cnt", 0x041AA000, integers),
		ir.BSwap: merging("revb", 0x05248000, size2|words), ir.BitReverse: merging("rbit", 0x05278000, integers),
		ir.MaxNum: governed("fmaxnm", 0x65048000, words, fixed.Commutes), ir.MinNum: governed("fminnm", 0x65058000, words, fixed.Commutes),
		ir.Maximum: governed("fmax", 0x65068000, words, fixed.Commutes), ir.Minimum: governed("fmin", 0x65078000, words, fixed.Commutes),
		ir.FDiv: governed("fdiv", 0x650D8000, words, 0), ir.FMA: ZFMLA, ir.FMulAdd: ZFMLA,
		ir.FAbs: merging("fabs", 0x041CA000, words), ir.FNeg: merging("fneg", 0x041DA000, words), ir.Sqrt: merging("fsqrt", 0x650DA000, words),
		ir.RoundEven: merging("frintn", 0x6500A000, words), ir.Ceil: merging("frintp", 0x6501A000, words), ir.Floor: merging("frintm", 0x6502A000, words),
		ir.FTrunc: merging("frintz", 0x6503A000, words), ir.Round: merging("frinta", 0x6504A000, words), ir.Rint: merging("frintx", 0x6506A000, words),
	}
	foldingRows = [ir.NumOps]mach.Opcode{
		ir.Add:  sized("uaddv <Dd>, <Gg>, <Zn>", 0x04012000, integers),
		ir.SMax: folding("smaxv", 0x04082000, integers), ir.UMax: folding("umaxv", 0x04092000, integers),
		ir.SMin: folding("sminv", 0x040A2000, integers), ir.UMin: folding("uminv", 0x040B2000, integers),
		ir.Or: folding("orv", 0x04182000, integers), ir.Xor: folding("eorv", 0x04192000, integers), ir.And: folding("andv", 0x041A2000, integers),
		ir.FAdd: folding("faddv", 0x65002000, size2|words), ir.MaxNum: folding("fmaxnmv", 0x65042000, size2|words), ir.MinNum: folding("fminnmv", 0x65052000, size2|words),
		ir.Maximum: folding("fmaxv", 0x65062000, size2|words), ir.Minimum: folding("fminv", 0x65072000, size2|words),
	}
	testingRows = [ir.SLE + 1]mach.Opcode{
		ir.UGE: compares("cmphs", 0x24000000, integers), ir.UGT: compares("cmphi", 0x24000010, integers), ir.SGE: compares("cmpge", 0x24008000, integers),
		ir.SGT: compares("cmpgt", 0x24008010, integers), ir.EQ: compares("cmpeq", 0x2400A000, integers), ir.NE: compares("cmpne", 0x2400A010, integers),
		ir.FOGE: compares("fcmge", 0x65004000, words), ir.FOGT: compares("fcmgt", 0x65004010, words), ir.FOEQ: compares("fcmeq", 0x65006000, words),
		ir.FUNE: compares("fcmne", 0x65006010, words), ir.FUNO: compares("fcmuo", 0x6500C000, words),
	}
	maskRows = [ir.NumOps]mach.Opcode{ir.And: onMasks("and", 0x25004000), ir.Xor: onMasks("eor", 0x25004200), ir.Or: PORR}

	// By the logarithm of the bytes that they extend.
	zeroExtendRows = [...]mach.Opcode{merging("uxtb", 0x0411A000, size2|words), merging("uxth", 0x0413A000, words), merging("uxtw", 0x0415A000, size8)}
	signExtendRows = [...]mach.Opcode{merging("sxtb", 0x0410A000, size2|words), merging("sxth", 0x0412A000, words), merging("sxtw", 0x0414A000, size8)}
)

// conversion is a cast between lanes of some bytes.
type conversion struct {
	op       ir.Op
	to, from int
}

var conversionRows = func() map[conversion]mach.Opcode {
	rows := map[conversion]mach.Opcode{}
	add := func(name string, c conversion, bits uint32) {
		rows[c] = sveRow(name+" <Z"+"HSD"[c.to/4:][:1]+"d>, <Gg>/m, <Z"+"HSD"[c.from/4:][:1]+"n=>", bits, size8, 0)
	}
	for i, c := range [...]conversion{{ir.FPExt, 8, 4}, {ir.FPTrunc, 4, 8}, {ir.FPExt, 4, 2}, {ir.FPTrunc, 2, 4}} {
		add("fcvt", c, [...]uint32{0x65CBA000, 0x65CAA000, 0x6589A000, 0x6588A000}[i])
	}
	for i, c := range [...]conversion{{0, 4, 4}, {0, 8, 4}, {0, 4, 8}, {0, 8, 8}} {
		toFloat, toInteger := [...]uint32{0x6594A000, 0x65D0A000, 0x65D4A000, 0x65D6A000}[i], [...]uint32{0x659CA000, 0x65DCA000, 0x65D8A000, 0x65DEA000}[i]
		add("scvtf", conversion{ir.SIToFP, c.to, c.from}, toFloat)
		add("ucvtf", conversion{ir.UIToFP, c.to, c.from}, toFloat|1<<16)
		add("fcvtzs", conversion{ir.FPToSI, c.to, c.from}, toInteger)
		add("fcvtzu", conversion{ir.FPToUI, c.to, c.from}, toInteger|1<<16)
	}
	return rows
}()

// The other instructions on scalable vectors and their masks.
var (
	ZORR               = unsized("orr <ZDd>, <ZDn>, <ZDm>", 0x04603000)
	ZFMLA, ZFMLS, ZMLA = accumulating("fmla", 0x65200000, words), accumulating("fmls", 0x65202000, words), accumulating("mla", 0x04004000, integers)
	ZSDOT, ZUDOT       = sveRow("sdot <ZSd><U=>, <ZBn>, <ZBm>", 0x44800000, size4, 0), sveRow("udot <ZSd><U=>, <ZBn>, <ZBm>", 0x44800400, size4, 0)
	SEL                = sized("sel <Zd>, <Gg>, <Zn>, <Zm>", 0x0520C000, integers)
	FADDA              = sized("fadda <Fd>, <Gg>, <F=>, <Zn>", 0x65182000, size2|words)

	ZZIP1, ZZIP2     = free("zip1", 0x05206000, integers), free("zip2", 0x05206400, integers)
	ZUZP1, ZUZP2     = free("uzp1", 0x05206800, integers), free("uzp2", 0x05206C00, integers)
	ZREV             = sized("rev <Zd>, <Zn>", 0x05383800, integers)
	UUNPKLO, UUNPKHI = unpacking("uunpklo", 0x05323800), unpacking("uunpkhi", 0x05333800)
	SUNPKLO, SUNPKHI = unpacking("sunpklo", 0x05303800), unpacking("sunpkhi", 0x05313800)
	SPLICE           = sized("splice <Zd>, <Gg>, <Z=>, <Zn>", 0x052C8000, integers)
	COMPACT          = sized("compact <Zd>, <Gg>, <Zn>", 0x05218000, words)
	LASTB, LASTBF    = sized("lastb <Rd>, <Gg>, <Zn>", 0x0521A000, integers), sized("lastb <Fd>, <Gg>, <Zn>", 0x05238000, integers)
	ZDUP, ZDUPF      = sized("mov <Zd>, <Rn>", 0x05203800, integers), unsized("mov <Zd>, <Fn><lane0>", 0x05202000)
	ZDUPI, INDEX     = sized("mov <Zd>, #<simm8>", 0x2538C000, integers), sized("index <Zd>, #0, #1", 0x04214000, integers)

	PORR             = onMasks("orr", 0x25804000)
	PTRUE, PFALSE    = sized("ptrue <Pd>", 0x2518E3E0, integers), unsized("pfalse <PBd>", 0x2518E400)
	PTEST            = sveRow("ptest <Gg>, <PBn>", 0x2550C000, integers, fixed.NoResult|fixed.SetsFlags)
	WHILELO          = sveRow("whilelo <Pd>, <Xn>, <Xm><size>", 0x25201C00, integers, fixed.SetsFlags)
	CNTP, BRKB       = sized("cntp <Xd>, <Gg>, <Pn>", 0x25208000, integers), unsized("brkb <PBd>, <Gg>/z, <PBn>", 0x25904000)
	PUNPKLO, PUNPKHI = unsized("punpklo <PHd>, <PBn>", 0x05304000), unsized("punpkhi <PHd>, <PBn>", 0x05314000)
	PZIP1, PZIP2     = sized("zip1 <Pd>, <Pn>, <Pm>", 0x05204000, integers), sized("zip2 <Pd>, <Pn>, <Pm>", 0x05204400, integers)
	PUZP1, PUZP2     = sized("uzp1 <Pd>, <Pn>, <Pm>", 0x05204800, integers), sized("uzp2 <Pd>, <Pn>, <Pm>", 0x05204C00, integers)
	PREV             = sized("rev <Pd>, <Pn>", 0x05344000, integers)

	CNT          = sized("cnt<bhwd> <Xd>", 0x0420E3E0, integers)
	ADDVL, ADDPL = sveRow("addvl <XPd>, <XPm>, #<simm6>", 0x04205000, size8, 0), sveRow("addpl <XPd>, <XPm>, #<simm6>", 0x04605000, size8, 0)

	// Each of these pairs has an offset in vectors, and an index.
	ZLD1  = contiguous("ld1<bhwd> {<ZCd>}, <Gg>/z, ", "<zeroed>", 0xA400A000, 0xA4004000, integers, fixed.Loads)
	ZLD1S = contiguous("ld1s<bhwd> {<ZCd>}, <Gg>/z, ", "<extended>", 0xA400A000, 0xA4004000, size1|size2|size4, fixed.Loads)
	ZST1  = contiguous("st1<bhwd> {<ZCd>}, <Gg>, ", "<zeroed>", 0xE400E000, 0xE4004000, integers, storing)
	// Each of these has containers of 4 bytes, and of 8.
	GATHER = [...]mach.Opcode{
		sveRow("ld1<bhwd> {<ZSd>}, <Gg>/z, <words><msz>", 0x84404000, size1|size2|size4, fixed.Loads),
		sveRow("ld1<bhwd> {<ZDd>}, <Gg>/z, <longs><msz>", 0xC440C000, integers, fixed.Loads),
	}
	SCATTER = [...]mach.Opcode{
		sveRow("st1<bhwd> {<ZSd>}, <Gg>, <words><msz>", 0xE440C000, size1|size2|size4, storing),
		sveRow("st1<bhwd> {<ZDd>}, <Gg>, <longs><msz>", 0xE400A000, integers, storing),
	}
	LDRZ, STRZ = sveRow("ldr <ZWd>, <vl9>", 0x85804000, size16, fixed.Loads), sveRow("str <ZWd>, <vl9>", 0xE5804000, size16, storing)
	LDRP, STRP = sveRow("ldr <Gd>, <vl9>", 0x85800000, size2, fixed.Loads), sveRow("str <Gd>, <vl9>", 0xE5800000, size2, storing)
)

// unpacking is sized by its source, and its encoding by its result.
func unpacking(name string, bits uint32) mach.Opcode {
	return sveRow(name+" <ZLd>, <Zn><sizeL>", bits, size1|size2|size4, 0)
}

func contiguous(text, kind string, withOffset, withIndex uint32, shapes fixed.Shapes, traits fixed.Traits) [2]mach.Opcode {
	return [...]mach.Opcode{sveRow(text+"<vl4>"+kind, withOffset, shapes, traits), sveRow(text+"<index>"+kind, withIndex, shapes, traits)}
}
