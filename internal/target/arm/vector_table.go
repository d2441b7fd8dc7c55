package arm

import (
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// The shapes of vector rows. Lanes of 8 bytes always fill a Q register.
const (
	halfLanes = size1 | size2 | size4
	unsigned  = 1 << 24
)

var (
	narrowLanes = both(halfLanes)
	anyLanes    = narrowLanes | size8<<1
)

func three(name string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return row(name+"<bits> <Vd>, <Vn>, <Vm><q><size20>", bits, shapes, 0)
}

func unsized(text string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return row(text+"<q>", bits, shapes, 0)
}

func logic(name string, bits uint32) mach.Opcode {
	return unsized(name+" <Vd>, <Vn>, <Vm>", bits, anyLanes)
}

func choice(name string, bits uint32) mach.Opcode {
	return unsized(name+" <Vd><=>, <Vn>, <Vm>", bits, anyLanes)
}

func two(name, operands string, bits uint32, shapes fixed.Shapes) mach.Opcode {
	return row(name+"<bits> "+operands+"<q><size18>", bits, shapes, 0)
}

func againstZero(name string, bits uint32) mach.Opcode {
	return row(name+"<bits> <Vd>, <Vm>, #0<q><size18>", bits, narrowLanes, fixed.Untimed)
}

func realThree(name string, bits uint32) mach.Opcode {
	return unsized(name+".f32 <Vd>, <Vn>, <Vm>", bits, both(size4))
}

func realTwo(name string, bits uint32) mach.Opcode {
	return unsized(name+" <Vd>, <Vm>", bits, both(size4))
}

func narrow(name string, bits uint32) mach.Opcode {
	return row(name+"<wide> <Dd>, <Qm><size18>", bits, halfLanes, 0)
}

func transfer(name, operands string, bits uint32, shapes fixed.Shapes) (load, store mach.Opcode) {
	text := name + ".<bits> " + operands + "<size6>"
	return row("vld"+text, bits|0xF420000F, shapes, fixed.Loads), row("vst"+text, bits|0xF400000F, shapes, stores)
}

// The rows that move lanes and constants.
var (
	VLD1, VST1 = transfer("1", "<1 field>, <stepping><type 1>", 0x700, anyLanes)
	LOADALL    = row("vld1.<bits> <all lanes>, <stepping><size6><both>", 0xF4A00C0F, narrowLanes, fixed.Loads)
	LOADLANE   = row("vld1.<bits> {<memory lane>}<=>, <stepping>", 0xF4A0000F, halfLanes, fixed.Loads)
	STORELANE  = row("vst1.<bits> {<memory lane>}, <stepping>", 0xF480000F, halfLanes, stores)

	VDUP    = row("vdup.<bits> <Vn>, <Rd><dup>", 0xEE800B10, narrowLanes, 0)
	SETLANE = row("vmov.<bits> <core lane><=>, <Rd>", 0xEE000B10, halfLanes, 0)
	GETWORD = row("vmov.32 <Rd>, <core lane>", 0xEE100B10, size4, 0)
	GETLANE = row("vmov.u<bits> <Rd>, <core lane>", 0xEE900B10, size1|size2, 0)

	VBIT, VBIF, VBSL = choice("vbit", 0xF3200110), choice("vbif", 0xF3300110), choice("vbsl", 0xF3100110)

	// These permute two registers in place. Halves with two lanes have vtrn alone.
	VZIP, VUZP = two("vzip.", "<two><=>", 0xF3B20180, narrowLanes&^size4), two("vuzp.", "<two><=>", 0xF3B20100, narrowLanes&^size4)
	VTRN       = two("vtrn.", "<two><=>", 0xF3B20080, narrowLanes)

	// extendRows are the widening shifts by 0.
	extendRows = neon.Rows{
		neon.SShll: row("vmovl.s<bits> <Qd>, <Dm><long>", 0xF2800A10, halfLanes, 0),
		neon.UShll: row("vmovl.u<bits> <Qd>, <Dm><long>", 0xF3800A10, halfLanes, 0),
	}

	splatRows = [...]mach.Opcode{
		neon.ByteMask: unsized("vmov.i64 <Vd>, <mask>", 0xF2800E30, both(size8)), neon.Byte: splatByte, neon.ShiftedByte: splatByte,
		neon.InvertedByte: unsized("vmvn.i<bits> <Vd>, <splat>", 0xF2800030, both(size2|size4)),
		neon.SmallFloat:   unsized("vmov.f32 <Vd>, <reals>", 0xF2800F10, both(size4)),
	}
	splatByte = unsized("vmov.i<bits> <Vd>, <splat>", 0xF2800010, narrowLanes)
)

var neonRows = func() neon.Rows {
	rows := neon.Rows{
		neon.Add: three("vadd.i", 0xF2000800, anyLanes), neon.Sub: three("vsub.i", 0xF3000800, anyLanes), neon.Mul: three("vmul.i", 0xF2000910, narrowLanes),
		neon.Mla: row("vmla.i<bits> <Vd><=>, <Vn>, <Vm><q><size20>", 0xF2000900, narrowLanes, 0),
		neon.Mls: row("vmls.i<bits> <Vd><=>, <Vn>, <Vm><q><size20>", 0xF3000900, narrowLanes, 0),
		neon.And: logic("vand", 0xF2000110), neon.Bic: logic("vbic", 0xF2100110), neon.Orr: logic("vorr", 0xF2200110),
		neon.Orn: logic("vorn", 0xF2300110), neon.Eor: logic("veor", 0xF3000110), neon.Bit: VBIT,
		neon.Not: unsized("vmvn <Vd>, <Vm>", 0xF3B00580, anyLanes),
		neon.Neg: two("vneg.s", "<Vd>, <Vm>", 0xF3B10380, narrowLanes), neon.Abs: two("vabs.s", "<Vd>, <Vm>", 0xF3B10300, narrowLanes),
		neon.Clz: two("vclz.i", "<Vd>, <Vm>", 0xF3B00480, narrowLanes), neon.Cnt: two("vcnt.", "<Vd>, <Vm>", 0xF3B00500, both(size1)),
		neon.SQDMulH: three("vqdmulh.s", 0xF2000B00, both(size2|size4)), neon.SQRDMulH: three("vqrdmulh.s", 0xF3000B00, both(size2|size4)),
		neon.CmEq: three("vceq.i", 0xF3000810, narrowLanes), neon.CmTst: three("vtst.", 0xF2000810, narrowLanes),
		neon.CmGtZero: againstZero("vcgt.s", 0xF3B10000), neon.CmGeZero: againstZero("vcge.s", 0xF3B10080), neon.CmEqZero: againstZero("vceq.i", 0xF3B10100),
		neon.CmLeZero: againstZero("vcle.s", 0xF3B10180), neon.CmLtZero: againstZero("vclt.s", 0xF3B10200),
		neon.ShlImm: unsized("vshl.i<bits> <Vd>, <Vm>, <left>", 0xF2800510, anyLanes), neon.AddP: three("vpadd.i", 0xF2000B10, halfLanes),

		neon.FAdd: realThree("vadd", 0xF2000D00), neon.FSub: realThree("vsub", 0xF2200D00), neon.FMul: realThree("vmul", 0xF3000D10),
		neon.FMin: realThree("vmin", 0xF2200F00), neon.FMax: realThree("vmax", 0xF2000F00),
		neon.FCmEq: realThree("vceq", 0xF2000E00), neon.FCmGe: realThree("vcge", 0xF3000E00), neon.FCmGt: realThree("vcgt", 0xF3200E00),
		neon.FAbs: realTwo("vabs.f32", 0xF3B90700), neon.FNeg: realTwo("vneg.f32", 0xF3B90780),
		neon.SCvtF: realTwo("vcvt.f32.s32", 0xF3BB0600), neon.UCvtF: realTwo("vcvt.f32.u32", 0xF3BB0680),
		neon.FCvtZS: realTwo("vcvt.s32.f32", 0xF3BB0700), neon.FCvtZU: realTwo("vcvt.u32.f32", 0xF3BB0780),

		neon.Rev16: two("vrev16.", "<Vd>, <Vm>", 0xF3B00100, both(size1)), neon.Rev32: two("vrev32.", "<Vd>, <Vm>", 0xF3B00080, both(size1|size2)),
		neon.Rev64: two("vrev64.", "<Vd>, <Vm>", 0xF3B00000, narrowLanes), neon.Ext: unsized("vext.8 <Vd>, <Vn>, <Vm>, <byte>", 0xF2B00000, anyLanes),
		neon.DupLane: unsized("vdup.<bits> <Vd>, <copied lane>", 0xF3B00C00, narrowLanes),
		neon.Tbl:     row("vtbl.8 <Dd>, <table>, <Dm>", 0xF3B00900, size1, 0), neon.Tbx: row("vtbx.8 <Dd><=>, <table>, <Dm>", 0xF3B00940, size1, 0),

		neon.Xtn: narrow("vmovn.i", 0xF3B20200), neon.SQXtUn: narrow("vqmovun.s", 0xF3B20240),
		neon.SQXtn: narrow("vqmovn.s", 0xF3B20280), neon.UQXtn: narrow("vqmovn.u", 0xF3B202C0),
		neon.Shrn: row("vshrn.i<wide> <Dd>, <Qm>, <right>", 0xF2800810, halfLanes, 0),
	}
	const same, long, wide = "<Vd>, <Vn>, <Vm><q><size20>", "<Qd>, <Dn>, <Dm><size20>", "<Qd>, <Qn>, <Dm><size20>"
	for _, pair := range [...]struct {
		op             neon.Op
		name, operands string
		bits, unsigned uint32
		shapes         fixed.Shapes
	}{
		{neon.SMin, "vmin", same, 0xF2000610, unsigned, narrowLanes}, {neon.SMax, "vmax", same, 0xF2000600, unsigned, narrowLanes},
		{neon.SQAdd, "vqadd", same, 0xF2000010, unsigned, anyLanes}, {neon.SQSub, "vqsub", same, 0xF2000210, unsigned, anyLanes},
		{neon.SRHAdd, "vrhadd", same, 0xF2000100, unsigned, narrowLanes}, {neon.SAbd, "vabd", same, 0xF2000700, unsigned, narrowLanes},
		{neon.SHAdd, "vhadd", same, 0xF2000000, unsigned, narrowLanes},
		{neon.CmGt, "vcgt", same, 0xF2000300, unsigned, narrowLanes}, {neon.CmGe, "vcge", same, 0xF2000310, unsigned, narrowLanes},
		{neon.SShl, "vshl", "<Vd>, <Vm>, <Vn><q><size20>", 0xF2000400, unsigned, anyLanes},
		{neon.SShrImm, "vshr", "<Vd>, <Vm>, <right><q>", 0xF2800010, unsigned, anyLanes},
		{neon.SSra, "vsra", "<Vd><=>, <Vm>, <right><q>", 0xF2800110, unsigned, anyLanes},
		{neon.SShll, "vshll", "<Qd>, <Dm>, <left>", 0xF2800A10, unsigned, halfLanes},
		{neon.SAddL, "vaddl", long, 0xF2800000, unsigned, halfLanes}, {neon.SSubL, "vsubl", long, 0xF2800200, unsigned, halfLanes},
		{neon.SAddW, "vaddw", wide, 0xF2800100, unsigned, halfLanes}, {neon.SSubW, "vsubw", wide, 0xF2800300, unsigned, halfLanes},
		{neon.SMull, "vmull", long, 0xF2800C00, unsigned, halfLanes}, {neon.SMlal, "vmlal", "<Qd><=>, <Dn>, <Dm><size20>", 0xF2800800, unsigned, halfLanes},
		{neon.SAddLP, "vpaddl", "<Vd>, <Vm><q><size18>", 0xF3B00200, 0x80, narrowLanes},
		{neon.SAdALP, "vpadal", "<Vd><=>, <Vm><q><size18>", 0xF3B00600, 0x80, narrowLanes},
	} {
		rows[pair.op] = row(pair.name+".s<bits> "+pair.operands, pair.bits, pair.shapes, 0)
		rows[pair.op.Unsigned()] = row(pair.name+".u<bits> "+pair.operands, pair.bits|pair.unsigned, pair.shapes, 0)
	}
	// The full form of 3 or 4 fields takes a half of each, so Finish repeats it.
	rows[neon.Ld2], rows[neon.St2] = transfer("2", "<2 fields>, <stepping><type 2>", 0x800, narrowLanes)
	rows[neon.Ld3], rows[neon.St3] = transfer("3", "<3 fields>, <stepping><spaced>", 0x400, narrowLanes)
	rows[neon.Ld4], rows[neon.St4] = transfer("4", "<4 fields>, <stepping><spaced>", 0x000, narrowLanes)
	return rows
}()
