package nvptx

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// intrinsic is one of LLVM's that is one instruction. Its operands are the result and then the arguments.
type intrinsic struct {
	row
	llvm   string // after "llvm.nvvm."
	result ir.Type
	params []ir.Type
	// masked says that the first argument, the lanes that take part, is the last operand.
	masked bool
	last   string // a further operand
}

var intrinsics = func() (all []intrinsic) {
	const i1, i32, i64, float = ir.I1, ir.I32, ir.I64, ir.Float
	define := func(llvm, name string, u unit, result ir.Type, params ...ir.Type) *intrinsic {
		all = append(all, intrinsic{row: row{name, u, 1}, llvm: llvm, result: result, params: params})
		return &all[len(all)-1]
	}
	for register := range strings.FieldsSeq(`tid.x tid.y tid.z ntid.x ntid.y ntid.z ctaid.x ctaid.y ctaid.z nctaid.x nctaid.y nctaid.z
		laneid warpid nwarpid smid nsmid gridid clock lanemask.eq lanemask.le lanemask.lt lanemask.ge lanemask.gt`) {
		define("read.ptx.sreg."+register, "mov.u32", specialUnit, i32).last = "%" + strings.Replace(register, "lanemask.", "lanemask_", 1)
	}
	define("read.ptx.sreg.warpsize", "mov.u32", noUnit, i32).last = "WARP_SZ"
	define("read.ptx.sreg.clock64", "mov.u64", specialUnit, i64).last = "%clock64"
	define("read.ptx.sreg.globaltimer", "mov.u64", specialUnit, i64).last = "%globaltimer"
	define("activemask", "activemask.b32", integerUnit, i32)
	define("exit", "exit", branchUnit, ir.Void)
	define("nanosleep", "nanosleep.u32", branchUnit, ir.Void, i32)

	define("barrier0", "bar.sync", branchUnit, ir.Void).last = "0"
	for _, llvm := range []string{"barrier.cta.sync.aligned.all", "barrier.n", "bar.sync"} {
		define(llvm, "bar.sync", branchUnit, ir.Void, i32)
	}
	for _, llvm := range []string{"barrier.cta.sync.all", "barrier.sync"} {
		define(llvm, "barrier.sync", branchUnit, ir.Void, i32)
	}
	define("barrier.cta.sync.aligned.count", "bar.sync", branchUnit, ir.Void, i32, i32)
	define("barrier.cta.sync.count", "barrier.sync", branchUnit, ir.Void, i32, i32)
	define("barrier.cta.red.popc.aligned.all", "bar.red.popc.u32", branchUnit, i32, i32, i1)
	define("barrier.cta.red.and.aligned.all", "bar.red.and.pred", branchUnit, i1, i32, i1)
	define("barrier.cta.red.or.aligned.all", "bar.red.or.pred", branchUnit, i1, i32, i1)
	define("bar.warp.sync", "bar.warp.sync", branchUnit, ir.Void, i32)
	for _, level := range []string{"cta", "gl", "sys"} {
		define("membar."+level, "membar."+level, memoryUnit, ir.Void)
	}

	for _, mode := range []string{"up", "down", "bfly", "idx"} {
		define("shfl.sync."+mode+".i32", "shfl.sync."+mode+".b32", memoryUnit, i32, i32, i32, i32, i32).masked = true
		define("shfl.sync."+mode+".f32", "shfl.sync."+mode+".b32", memoryUnit, float, i32, float, i32, i32).masked = true
	}
	for _, mode := range []string{"all", "any", "uni"} {
		define("vote."+mode+".sync", "vote.sync."+mode+".pred", integerUnit, i1, i32, i1).masked = true
	}
	define("vote.ballot.sync", "vote.sync.ballot.b32", integerUnit, i32, i32, i1).masked = true
	define("match.any.sync.i32", "match.any.sync.b32", memoryUnit, i32, i32, i32).masked = true
	define("match.any.sync.i64", "match.any.sync.b64", memoryUnit, i32, i32, i64).masked = true
	for _, home := range []string{"global", "shared", "const", "local"} {
		define("isspacep."+home, "isspacep."+home, integerUnit, i1, i64)
	}

	for name := range strings.FieldsSeq(`sin.approx cos.approx ex2.approx lg2.approx rsqrt.approx sqrt.approx
		sin.approx.ftz cos.approx.ftz ex2.approx.ftz lg2.approx.ftz rsqrt.approx.ftz sqrt.approx.ftz rcp.approx.ftz sqrt.rn rcp.rn`) {
		define(name+".f", name+".f32", specialUnit, float, float)
	}
	define("ex2.approx.f32", "ex2.approx.f32", specialUnit, float, float)
	define("ex2.approx.ftz.f32", "ex2.approx.ftz.f32", specialUnit, float, float)
	define("sqrt.f", "sqrt.rn.f32", specialUnit, float, float)
	define("sqrt.rn.d", "sqrt.rn.f64", specialUnit, ir.Double, ir.Double)
	define("prmt", "prmt.b32", integerUnit, i32, i32, i32, i32)
	define("mul24.i", "mul24.lo.s32", integerUnit, i32, i32, i32)
	define("mul24.ui", "mul24.lo.u32", integerUnit, i32, i32, i32)
	define("mulhi.i", "mul.hi.s32", integerUnit, i32, i32, i32)
	define("mulhi.ui", "mul.hi.u32", integerUnit, i32, i32, i32)
	return all
}()

// intrinsicOf returns the opcode of a call, if it is of a known intrinsic with the right types.
func intrinsicOf(f *ir.Func, v ir.Value) (op mach.Opcode, ok bool) {
	g := f.Callee(v)
	if g == nil || !g.IsIntrinsic() {
		return 0, false
	}
	name := strings.TrimPrefix(g.Name, "llvm.nvvm.")
	i := slices.IndexFunc(intrinsics, func(in intrinsic) bool {
		return in.llvm == name && in.result == f.Type(v) &&
			slices.EqualFunc(in.params, f.Args(v)[1:], func(t ir.Type, arg ir.Value) bool { return f.Type(arg) == t })
	})
	return firstIntrinsic + mach.Opcode(i), i >= 0
}

func (s selector) intrinsic(op mach.Opcode, v ir.Value) {
	in, args := mach.Inst{Op: op}, s.Args(v)[1:]
	if intrinsics[op-firstIntrinsic].masked {
		args = append(slices.Clone(args[1:]), args[0])
	}
	var operands []mach.Operand
	if s.Type(v) != ir.Void {
		operands = append(operands, s.Result(v).Def())
	}
	for _, arg := range args {
		if s.Type(arg) == ir.I32 {
			operands = append(operands, s.operand(&in, arg))
		} else {
			operands = append(operands, s.Reg(arg).Use())
		}
	}
	s.Emit(in, operands...)
}
