package aarch64

import (
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// The shapes of vector rows. Lanes of 8 bytes always fill the register.
var (
	byteLanes   = both(size1)
	narrowLanes = both(size1 | size2 | size4)
	anyLanes    = narrowLanes | size8<<1
	realLanes   = both(size4) | size8<<1
	acrossLanes = both(size1|size2) | size4<<1
)

func lanewise(text string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return row(text+"<Q><size>", bits, shapes, 0)
}

func three(name string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return lanewise(name+" <Vd>, <Vn>, <Vm>", bits, shapes)
}

func two(name string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return lanewise(name+" <Vd>, <Vn>", bits, shapes)
}

func logic(text string, bits uint32) mach.Opcode { return row(text+"<Q>", bits, anyLanes, 0) }

func againstZero(name string, bits uint32) mach.Opcode {
	return lanewise(name+" <Vd>, <Vn>, #0", bits, anyLanes)
}

func realThree(name string, bits uint32) mach.Opcode {
	return row(name+" <Vd>, <Vn>, <Vm><Q><sz>", bits, realLanes, 0)
}

func realTwo(name string, bits uint32) mach.Opcode {
	return row(name+" <Vd>, <Vn><Q><sz>", bits, realLanes, 0)
}

// halfwise is a row that widens or narrows. Its second form takes, or fills, the upper half.
func halfwise(name, operands string, bits uint32) mach.Opcode {
	return row(name+"<2> "+operands, bits, narrowLanes, 0)
}

func long(name string, bits uint32) mach.Opcode {
	return halfwise(name, "<VLd>, <Vn>, <Vm><size>", bits)
}

func wide(name string, bits uint32) mach.Opcode {
	return halfwise(name, "<VLd>, <VLn>, <Vm><size>", bits)
}

func narrow(name string, bits uint32) mach.Opcode { return halfwise(name, "<Vd>, <VLn><size>", bits) }

func across(name string, bits uint32) mach.Opcode {
	return lanewise(name+" <Fd>, <Vn>", bits, acrossLanes)
}

func realAcross(name string, bits uint32) mach.Opcode {
	return row(name+" <Fd>, <Vn>", bits, size4<<1, 0)
}

func interleaved(text string, bits uint32, traits fixed.Traits) mach.Opcode {
	return row(text+", <stepped><Q><esize>", bits, anyLanes, traits)
}

var neonRows = neon.Rows{
	neon.Add: three("add", 0x0E208400, anyLanes), neon.Sub: three("sub", 0x2E208400, anyLanes), neon.Mul: three("mul", 0x0E209C00, narrowLanes),
	neon.Mla: lanewise("mla <Vd><U=>, <Vn>, <Vm>", 0x0E209400, narrowLanes), neon.Mls: lanewise("mls <Vd><U=>, <Vn>, <Vm>", 0x2E209400, narrowLanes),
	neon.And: logic("and <VBd>, <VBn>, <VBm>", 0x0E201C00), neon.Bic: logic("bic <VBd>, <VBn>, <VBm>", 0x0E601C00),
	neon.Orr: logic("orr <VBd>, <VBn>, <VBm>", 0x0EA01C00), neon.Orn: logic("orn <VBd>, <VBn>, <VBm>", 0x0EE01C00),
	neon.Eor: logic("eor <VBd>, <VBn>, <VBm>", 0x2E201C00), neon.Bit: BIT, neon.Not: logic("mvn <VBd>, <VBn>", 0x2E205800),
	neon.Neg: two("neg", 0x2E20B800, anyLanes), neon.Abs: two("abs", 0x0E20B800, anyLanes),
	neon.SMin: three("smin", 0x0E206C00, narrowLanes), neon.UMin: three("umin", 0x2E206C00, narrowLanes),
	neon.SMax: three("smax", 0x0E206400, narrowLanes), neon.UMax: three("umax", 0x2E206400, narrowLanes),
	neon.SQAdd: three("sqadd", 0x0E200C00, anyLanes), neon.UQAdd: three("uqadd", 0x2E200C00, anyLanes),
	neon.SQSub: three("sqsub", 0x0E202C00, anyLanes), neon.UQSub: three("uqsub", 0x2E202C00, anyLanes),
	neon.SRHAdd: three("srhadd", 0x0E201400, narrowLanes), neon.URHAdd: three("urhadd", 0x2E201400, narrowLanes),
	neon.SHAdd: three("shadd", 0x0E200400, narrowLanes), neon.UHAdd: three("uhadd", 0x2E200400, narrowLanes),
	neon.SQDMulH: three("sqdmulh", 0x0E20B400, both(size2|size4)), neon.SQRDMulH: three("sqrdmulh", 0x2E20B400, both(size2|size4)),
	neon.SAbd: three("sabd", 0x0E207400, narrowLanes), neon.UAbd: three("uabd", 0x2E207400, narrowLanes),
	neon.SShl: three("sshl", 0x0E204400, anyLanes), neon.UShl: three("ushl", 0x2E204400, anyLanes),
	neon.CmEq: three("cmeq", 0x2E208C00, anyLanes), neon.CmTst: three("cmtst", 0x0E208C00, anyLanes),
	neon.CmGt: three("cmgt", 0x0E203400, anyLanes), neon.CmHi: three("cmhi", 0x2E203400, anyLanes),
	neon.CmGe: three("cmge", 0x0E203C00, anyLanes), neon.CmHs: three("cmhs", 0x2E203C00, anyLanes),
	neon.CmEqZero: againstZero("cmeq", 0x0E209800), neon.CmGtZero: againstZero("cmgt", 0x0E208800), neon.CmGeZero: againstZero("cmge", 0x2E208800),
	neon.CmLtZero: againstZero("cmlt", 0x0E20A800), neon.CmLeZero: againstZero("cmle", 0x2E209800),
	neon.Clz: two("clz", 0x2E204800, narrowLanes), neon.Cnt: two("cnt", 0x0E205800, byteLanes), neon.RBit: two("rbit", 0x2E605800, byteLanes),
	neon.ShlImm:  logic("shl <Vd>, <Vn>, #<left>", 0x0F005400),
	neon.SShrImm: logic("sshr <Vd>, <Vn>, #<right>", 0x0F000400), neon.UShrImm: logic("ushr <Vd>, <Vn>, #<right>", 0x2F000400),
	neon.SSra: logic("ssra <Vd><U=>, <Vn>, #<right>", 0x0F001400), neon.USra: logic("usra <Vd><U=>, <Vn>, #<right>", 0x2F001400),
	neon.AddP: three("addp", 0x0E20BC00, anyLanes),

	neon.FAdd: realThree("fadd", 0x0E20D400), neon.FSub: realThree("fsub", 0x0EA0D400), neon.FMul: realThree("fmul", 0x2E20DC00),
	neon.FDiv: realThree("fdiv", 0x2E20FC00), neon.FAddP: realThree("faddp", 0x2E20D400),
	neon.FMla: row("fmla <Vd><U=>, <Vn>, <Vm><Q><sz>", 0x0E20CC00, realLanes, 0), neon.FMls: row("fmls <Vd><U=>, <Vn>, <Vm><Q><sz>", 0x0EA0CC00, realLanes, 0),
	neon.FMin: realThree("fmin", 0x0EA0F400), neon.FMax: realThree("fmax", 0x0E20F400),
	neon.FMinNm: realThree("fminnm", 0x0EA0C400), neon.FMaxNm: realThree("fmaxnm", 0x0E20C400),
	neon.FCmEq: realThree("fcmeq", 0x0E20E400), neon.FCmGt: realThree("fcmgt", 0x2EA0E400), neon.FCmGe: realThree("fcmge", 0x2E20E400),
	neon.FNeg: realTwo("fneg", 0x2EA0F800), neon.FAbs: realTwo("fabs", 0x0EA0F800), neon.FSqrt: realTwo("fsqrt", 0x2EA1F800),
	neon.FRintN: realTwo("frintn", 0x0E218800), neon.FRintM: realTwo("frintm", 0x0E219800), neon.FRintP: realTwo("frintp", 0x0EA18800),
	neon.FRintZ: realTwo("frintz", 0x0EA19800), neon.FRintA: realTwo("frinta", 0x2E218800), neon.FRintX: realTwo("frintx", 0x2E219800),
	neon.SCvtF: realTwo("scvtf", 0x0E21D800), neon.UCvtF: realTwo("ucvtf", 0x2E21D800),
	neon.FCvtZS: realTwo("fcvtzs", 0x0EA1B800), neon.FCvtZU: realTwo("fcvtzu", 0x2EA1B800),

	neon.Rev16: two("rev16", 0x0E201800, byteLanes), neon.Rev32: two("rev32", 0x2E200800, both(size1|size2)), neon.Rev64: two("rev64", 0x0E200800, narrowLanes),
	neon.Zip1: three("zip1", 0x0E003800, anyLanes), neon.Zip2: three("zip2", 0x0E007800, anyLanes),
	neon.Uzp1: three("uzp1", 0x0E001800, anyLanes), neon.Uzp2: three("uzp2", 0x0E005800, anyLanes),
	neon.Trn1: three("trn1", 0x0E002800, anyLanes), neon.Trn2: three("trn2", 0x0E006800, anyLanes),
	neon.Ext: logic("ext <VBd>, <VBn>, <VBm>, #<bytes>", 0x2E000000), neon.DupLane: logic("dup <Vd>, <En>[<lane>]", 0x0E000400),
	neon.InsLane: row("mov <Ed><U=>[<tolane>], <En>[<fromlane>]", 0x6E000400, anyLanes, 0),
	neon.Tbl:     row("tbl <VBd>, {<VTn>}, <VBm><Q>", 0x0E000000, byteLanes, 0), neon.Tbx: row("tbx <VBd><U=>, {<VTn>}, <VBm><Q>", 0x0E001000, byteLanes, 0),

	neon.Xtn: narrow("xtn", 0x0E212800), neon.SQXtn: narrow("sqxtn", 0x0E214800), neon.UQXtn: narrow("uqxtn", 0x2E214800),
	neon.SQXtUn: narrow("sqxtun", 0x2E212800), neon.Shrn: halfwise("shrn", "<Vd>, <VLn>, #<right>", 0x0F008400),
	neon.FCvtN: row("fcvtn<2> <Vd>, <VLn><szL>", 0x0E216800, both(size2|size4), 0), neon.FCvtL: row("fcvtl<2> <VLd>, <Vn><szL>", 0x0E217800, both(size2|size4), 0),
	neon.SShll: halfwise("sshll", "<VLd>, <Vn>, #<left>", 0x0F00A400), neon.UShll: halfwise("ushll", "<VLd>, <Vn>, #<left>", 0x2F00A400),
	neon.SAddL: long("saddl", 0x0E200000), neon.UAddL: long("uaddl", 0x2E200000), neon.SSubL: long("ssubl", 0x0E202000), neon.USubL: long("usubl", 0x2E202000),
	neon.SMull: long("smull", 0x0E20C000), neon.UMull: long("umull", 0x2E20C000),
	neon.SAddW: wide("saddw", 0x0E201000), neon.UAddW: wide("uaddw", 0x2E201000), neon.SSubW: wide("ssubw", 0x0E203000), neon.USubW: wide("usubw", 0x2E203000),
	neon.SMlal: halfwise("smlal", "<VLd><U=>, <Vn>, <Vm><size>", 0x0E208000), neon.UMlal: halfwise("umlal", "<VLd><U=>, <Vn>, <Vm><size>", 0x2E208000),

	neon.SAddLP: lanewise("saddlp <VPd>, <Vn>", 0x0E202800, narrowLanes), neon.UAddLP: lanewise("uaddlp <VPd>, <Vn>", 0x2E202800, narrowLanes),
	neon.SAdALP: lanewise("sadalp <VPd><U=>, <Vn>", 0x0E206800, narrowLanes), neon.UAdALP: lanewise("uadalp <VPd><U=>, <Vn>", 0x2E206800, narrowLanes),
	neon.SDot: rowWith(dotProd, "sdot <VSd><U=>, <Vn>, <Vm><Q>", 0x0E809400, byteLanes, 0),
	neon.UDot: rowWith(dotProd, "udot <VSd><U=>, <Vn>, <Vm><Q>", 0x2E809400, byteLanes, 0),

	neon.AddV: across("addv", 0x0E31B800), neon.SMinV: across("sminv", 0x0E31A800), neon.UMinV: across("uminv", 0x2E31A800),
	neon.SMaxV: across("smaxv", 0x0E30A800), neon.UMaxV: across("umaxv", 0x2E30A800),
	neon.FMinV: realAcross("fminv", 0x6EB0F800), neon.FMaxV: realAcross("fmaxv", 0x6E30F800),
	neon.FMinNmV: realAcross("fminnmv", 0x6EB0C800), neon.FMaxNmV: realAcross("fmaxnmv", 0x6E30C800),

	neon.Ld2: interleaved("ld2 <2Vd>", 0x0C408000, fixed.Loads), neon.Ld3: interleaved("ld3 <3Vd>", 0x0C404000, fixed.Loads),
	neon.Ld4: interleaved("ld4 <4Vd>", 0x0C400000, fixed.Loads),
	neon.St2: interleaved("st2 <2Vd>", 0x0C008000, storing), neon.St3: interleaved("st3 <3Vd>", 0x0C004000, storing), neon.St4: interleaved("st4 <4Vd>", 0x0C000000, storing),
}

// The three forms of a choice, which overwrite the else, the then and the mask.
var BIT, BIF, BSL = logic("bit <VBd><U=>, <VBn>, <VBm>", 0x2EA01C00), logic("bif <VBd><U=>, <VBn>, <VBm>", 0x2EE01C00), logic("bsl <VBd><U=>, <VBn>, <VBm>", 0x2E601C00)

// Lanes and constants.
var (
	DUP      = logic("dup <Vd>, <Rn><lane0>", 0x0E000C00)
	DUPELEM  = row("mov <Fd>, <En>[<lane>]", 0x5E000400, integers, 0)
	INS      = row("mov <Ed><U=>[<lane>], <Rn>", 0x4E001C00, integers, 0)
	UMOV     = row("umov <Rd>, <En>[<lane>]<Qd>", 0x0E003C00, integers, 0)
	SMOV     = row("smov <Xd>, <En>[<lane>]", 0x4E002C00, size1|size2|size4, 0)
	LD1R     = interleaved("ld1r {<Vd>}", 0x0D40C000, fixed.Loads)
	LD1, ST1 = row("ld1 {<Ed><U=>}[<memlane>], <stepped>", 0x0D400000, integers, fixed.Loads), row("st1 {<Ed>}[<memlane>], <stepped>", 0x0D000000, integers, storing)

	MOVIMASK   = row("movi <Vd>, #<bytemask>", 0x6F00E400, size8<<1, 0)
	MOVIBYTE   = row("movi <Vd>, #<byte>", 0x4F00E400, size1<<1, 0)
	MOVI, MVNI = row("movi <Vd>, <shiftedbyte>", 0x4F000400, (size2|size4)<<1, 0), row("mvni <Vd>, <shiftedbyte>", 0x6F000400, (size2|size4)<<1, 0)
	FMOVS      = row("fmov <Vd>, #<vfloat>", 0x4F00F400, size4<<1, 0)
	FMOVD      = row("fmov <Vd>, #<vfloat>", 0x6F00F400, size8<<1, 0)
)
