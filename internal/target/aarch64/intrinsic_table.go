package aarch64

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target/intrinsic"
	"github.com/weft/weft/internal/target/neon"
)

var intrinsics = intrinsic.Table{Lines: func() map[string][]intrinsic.Line {
	return map[string][]intrinsic.Line{
		"llvm.": commonIntrinsics(), "llvm.aarch64.": scalarIntrinsics(), "llvm.aarch64.crypto.": cryptoIntrinsics(),
		"llvm.aarch64.neon.": slices.Concat(integerIntrinsics(), floatIntrinsics(), listIntrinsics()),
	}
}}

type lines = []intrinsic.Line

func line(names string, rule intrinsic.Rule) intrinsic.Line {
	return intrinsic.Line{Names: names, Rule: rule}
}

// each returns a line for each name. Its rule is made from the last word of the name, which is a mnemonic.
func each(names string, rule func(mnemonic string) intrinsic.Rule) (all lines) {
	for pattern := range strings.FieldsSeq(names) {
		for _, name := range intrinsic.Expand(pattern) {
			all = append(all, line(name, rule(name[strings.LastIndexByte(name, '.')+1:])))
		}
	}
	return all
}

func commonIntrinsics() lines {
	return lines{
		line("get.rounding flt.rounds", getRounding),
		line("set.rounding", setRounding),
		line("thread.pointer", readingSystem("tpidr_el0", intrinsic.Pure)),
		line("clear_cache", clearCache),
		line("readcyclecounter readsteadycounter", readingSystem("cntvct_el0", intrinsic.Ordered)),
	}
}

func scalarIntrinsics() lines {
	return slices.Concat(
		each("crc32{,c}{b,h,w,x} {s,u}div fjcvtzs frint{32,64}{z,x} sisd.{fabd,fcvtxn}", instruction),
		each("hint dmb dsb isb clrex hlt ld{,a}xp st{,l}xp", ordered),
		each("ld{,a}xr", loadingExclusive),
		each("st{,l}xr", storingExclusive),
		lines{
			line("break", ordered("brk")),
			line("cls cls64", countingSigns),
			line("prefetch", prefetching),
			line("get.fpcr", readingSystem("fpcr", intrinsic.Ordered)), line("set.fpcr", writingSystem("fpcr")),
			line("get.fpsr", readingSystem("fpsr", intrinsic.Ordered)), line("set.fpsr", writingSystem("fpsr")),
		},
	)
}

func cryptoIntrinsics() lines {
	return slices.Concat(
		each("aes{e,d,mc,imc} sha1{c,p,m,h,su0,su1} sha{256,512}{h,h2,su0,su1} rax1 xar", instruction),
		each("sm3{ss1,tt1a,tt1b,tt2a,tt2b,partw1,partw2} sm4e{,key}", instruction),
		lines{line("eor3{s,u}", onBytes("eor3")), line("bcax{s,u}", onBytes("bcax"))},
	)
}

func integerIntrinsics() lines {
	return slices.Concat(
		each("{s,u}{hadd,hsub,maxp,minp,addlp} addp cls pmul pmull sqabs sqneg suqadd usqadd", instruction),
		each("sq{,r}dmulh sqdmull sqrdml{a,s}h r{add,sub}hn scalar.{sqxtn,uqxtn,sqxtun}", instruction),
		each("rshrn {s,u}q{,r}shrn sq{,r}shrun {s,u,us}{dot,mmla} urecpe ursqrte", instruction),
		lines{
			line("abs", generic(ir.Abs, "abs")),
			line("smax", intrinsic.Generic(ir.SMax)), line("umax", intrinsic.Generic(ir.UMax)),
			line("smin", intrinsic.Generic(ir.SMin)), line("umin", intrinsic.Generic(ir.UMin)),
			line("sabd", intrinsic.Generic(ir.SAbsDiff)), line("uabd", intrinsic.Generic(ir.UAbsDiff)),
			line("srhadd", intrinsic.Generic(ir.SAvg)), line("urhadd", intrinsic.Generic(ir.UAvg)),
			line("sqadd", generic(ir.SAddSat, "sqadd")), line("uqadd", generic(ir.UAddSat, "uqadd")),
			line("sqsub", generic(ir.SSubSat, "sqsub")), line("uqsub", generic(ir.USubSat, "uqsub")),
			line("sqxtn", narrowing(ir.TruncSSat)), line("uqxtn", narrowing(ir.TruncUSat)),
			line("sqxtun", narrowing(ir.TruncSUSat)),

			line("smull", shared(neon.SMull)), line("umull", shared(neon.UMull)),
			line("pmull64", instruction("pmull")), line("sqdmulls.scalar", instruction("sqdmull")),
			line("sqdmulh.lane{,q}", instruction("sqdmulh")), line("sqrdmulh.lane{,q}", instruction("sqrdmulh")),

			line("sshl", shifting("sshl", "shl", "sshr")), line("ushl", shifting("ushl", "shl", "ushr")),
			line("srshl", shifting("srshl", "shl", "srshr")), line("urshl", shifting("urshl", "shl", "urshr")),
			line("sqshl", shifting("sqshl", "sqshl", "")), line("uqshl", shifting("uqshl", "uqshl", "")),
			line("sqrshl", shifting("sqrshl", "sqshl", "")), line("uqrshl", shifting("uqrshl", "uqshl", "")),
			line("sqshlu", shifting("sqshlu", "sqshlu", "")),
			line("vsli", instruction("sli")), line("vsri", instruction("sri")),

			line("saddv", reducing(ir.Add)), line("uaddv", reducing(ir.Add)),
			line("smaxv", reducing(ir.SMax)), line("umaxv", reducing(ir.UMax)),
			line("sminv", reducing(ir.SMin)), line("uminv", reducing(ir.UMin)),
			line("saddlv", summingLong("saddlv", "saddlp")), line("uaddlv", summingLong("uaddlv", "uaddlp")),
		},
	)
}

// floatIntrinsics stay instructions even where an operation of the IR is close, since they define every NaN and zero.
func floatIntrinsics() lines {
	return slices.Concat(
		each("f{max,min}{,nm}{,p} faddp fabd fmulx frecp{e,s,x} frsqrt{e,s} frint{32,64}{z,x} frintn", instruction),
		each("fcvt{a,m,n,p,z}{s,u} fcvtxn fml{a,s}l{,2} bfdot bfmmla bfmlal{b,t} bfcvt", instruction),
		each("facg{e,t}", inHalfRegister),
		lines{
			line("faddv", summingFloats),
			line("fmaxv", acrossFloats("fmax")), line("fmaxnmv", acrossFloats("fmaxnm")),
			line("fminv", acrossFloats("fmin")), line("fminnmv", acrossFloats("fminnm")),

			line("vcvtfp2fxs", inHalfRegister("fcvtzs")), line("vcvtfp2fxu", inHalfRegister("fcvtzu")),
			line("vcvtfxs2fp", inHalfRegister("scvtf")), line("vcvtfxu2fp", inHalfRegister("ucvtf")),
			line("vcvtfp2hf", convertingHalves(ir.FPTrunc)), line("vcvthf2fp", convertingHalves(ir.FPExt)),

			line("vcadd.rot90", turning("fcadd", 90)), line("vcadd.rot270", turning("fcadd", 270)),
			line("vcmla.rot0", turning("fcmla", 0)), line("vcmla.rot90", turning("fcmla", 90)),
			line("vcmla.rot180", turning("fcmla", 180)), line("vcmla.rot270", turning("fcmla", 270)),
		},
	)
}

func onOneLane(name string) intrinsic.Rule { return instruction(strings.TrimSuffix(name, "lane")) }

// listIntrinsics has those with a list of registers.
func listIntrinsics() lines {
	return slices.Concat(
		each("{ld,st}{2,3,4}", interleaving),
		each("ld{2,3,4}r", instruction),
		each("{ld,st}{2,3,4}lane", onOneLane),
		lines{
			line("ld1x{2,3,4}", instruction("ld1")), line("st1x{2,3,4}", instruction("st1")),
			line("tbl{1,2,3,4}", instruction("tbl")), line("tbx{1,2,3,4}", instruction("tbx")),
		},
	)
}
