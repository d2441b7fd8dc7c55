package amdgpu

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/target/gpu"
)

// The Machine operations.
const (
	readInput     = gpu.FirstOwn + iota // Aux is an input; it stands in the entry block
	instruction                         // the opcode Aux, on its operands
	readFirstLane                       // of a word
	ballot                              // the lanes that run and for which an i1 holds, as an i64
	aperture                            // the high word of the generic addresses of the space Aux
	symbolAddress                       // of the global Aux, or if that may be another module's, of its entry in the table
	pairLoad                            // address; two words of shared memory, whose offsets in words are the bytes of Aux
	reserveShared                       // Aux bytes
)

// input is something that a kernel finds in a register when it starts. They are in the order of their registers.
type input uint8

const (
	dispatchPointer input = iota
	queuePointer
	argumentPointer
	dispatchID
	groupX
	groupY
	groupZ
	itemX
	itemY
	itemZ
	packedItems // from gfx90a on: the three in fields of ten bits

	// What else Frame.Inputs notes.
	dynamicShared
	longJumps
)

func (in input) bit() uint32 { return 1 << in }

// adapter replaces what stands for the launch of a kernel by machine operations.
type adapter struct {
	ir.Builder
	t      *Target
	inputs [packedItems + 1]ir.Value
	packed bool
}

// Adapt inlines all calls, and replaces a kernel's parameters, intrinsics and shared variables.
func (t *Target) Adapt(f *ir.Func, _ bool) {
	var o opt.Optimizer
	o.Start(f, t)
	o.InlineAll()
	gpu.MoveAllocas(f, gpu.Private)
	gpu.Adapt(f, gpu.Generic)
	f.Sweep()
	a := adapter{Builder: ir.Builder{Func: f}, t: t}
	a.packed = t.generation >= gfx90a && slices.ContainsFunc(f.Insts, func(in ir.Inst) bool {
		return in.Op == ir.Symbol && slices.Contains([]string{"llvm.amdgcn.workitem.id.y", "llvm.amdgcn.workitem.id.z"}, f.Module.Globals[in.Aux].Name)
	})
	var source []ir.Value
	for b := range ir.Block(len(f.Blocks)) {
		a.Block, source = b, f.Take(b, source)
		if b == ir.Entry {
			a.layOutShared(source)
			a.loadArguments()
		}
		for _, v := range source {
			if a.Pos = f.At(v).Pos; f.Op(v) != ir.Call || !a.replaceCall(v) {
				f.Append(b, v)
			}
		}
	}
	f.Insert(ir.Entry, 0, slices.DeleteFunc(a.inputs[:], func(v ir.Value) bool { return v == ir.None })...)
}

func (a *adapter) read(in input, t ir.Type) ir.Value {
	if a.inputs[in] == ir.None {
		a.inputs[in] = a.New(ir.Inst{Op: ir.Machine, Sub: readInput, Type: t, Aux: uint64(in)})
	}
	return a.inputs[in]
}

func (a *adapter) arguments() ir.Value { return a.read(argumentPointer, a.Module.Ptr(gpu.Constant)) }

func (a *adapter) loadArguments() {
	if a.Sig.Conv != ir.ConvKernel {
		return
	}
	layout := layOutArguments(a.Global)
	for i, param := range a.Params {
		a.Pos = a.At(param).Pos
		at, t := layout.explicit[i], a.Type(param)
		x := a.Offset(a.arguments(), int64(at.offset))
		if a.Sig.Params[i].Attrs&ir.ByRef == 0 {
			x = a.Load(t, x, int(alignmentAt(at.offset)))
		} else {
			x = a.Cast(ir.AddrSpaceCast, t, x)
		}
		a.Replace(param, x)
	}
	a.Params, a.Sig = nil, &ir.Signature{Conv: ir.ConvKernel, Attrs: a.Sig.Attrs}
}

// alignmentAt returns that of an offset among the arguments, which start at a multiple of 16.
func alignmentAt(offset uint64) uint64 { return (offset | 16) & -(offset | 16) }

// maxShared is the shared memory of a workgroup, in bytes.
const maxShared = 1 << 16

// layOutShared makes a constant of each shared variable that is used. Those without a size, which the launch
// gives one, all start after the others.
func (a *adapter) layOutShared(entry []ir.Value) {
	uses := a.CountUses(nil)
	for v := range ir.Value(len(uses)) {
		if a.Op(v) == ir.ConstList {
			entry = append(slices.Clip(entry), v)
		}
	}
	for _, v := range entry {
		for _, arg := range a.Args(v) {
			uses[arg]++
		}
	}
	var dynamic []ir.Value
	size, dynamicAlign := uint64(0), uint64(1)
	for v := range ir.Value(len(uses)) {
		g := a.GlobalOf(v)
		if g == nil || g.AddrSpace != gpu.Shared || uses[v] == 0 {
			continue
		}
		align := max(g.Align, a.Module.Align(g.Type))
		if g.Init != nil && !g.Init.Undef {
			ir.Refuse(g.Pos, "@%s is in shared memory, which cannot have an initializer", g.Name)
		}
		if a.Module.Size(g.Type) == 0 {
			dynamic, dynamicAlign = append(dynamic, v), max(dynamicAlign, align)
			continue
		}
		size = ir.AlignUp(size, align)
		a.Replace(v, a.Const(a.Type(v), size))
		if size += a.Module.Size(g.Type); size > maxShared {
			ir.Refuse(g.Pos, "with @%s, @%s needs more than the %d bytes of shared memory", g.Name, a.Name(), maxShared)
		}
	}
	size = ir.AlignUp(size, dynamicAlign)
	for _, v := range dynamic {
		a.Replace(v, a.Const(a.Type(v), size))
	}
	if size > 0 || dynamic != nil {
		a.Emit(ir.Inst{Op: ir.Machine, Sub: reserveShared, Flags: ir.WritesMemory, Aux: size}, a.Bool(dynamic != nil))
	}
}

// intrinsic is one of LLVM's that is one instruction, on the operands in the same order.
type intrinsic struct {
	op     mach.Opcode
	flags  ir.Flags
	result ir.Type
	params []ir.Type
}

var (
	vReciprocal = define("v_rcp_f32", short|transcendental)
	vRoot       = define("v_sqrt_f32", short|transcendental)
	vRecip64    = define("v_rcp_f64", transcendental)
	vRecipRoot  = define("v_rsq_f64", transcendental)
	vCountLow   = define("v_mbcnt_lo_u32_b32")
	vCountHigh  = define("v_mbcnt_hi_u32_b32")
	sTrap       = define("s_trap")
)

var intrinsics = func() map[string]intrinsic {
	word, two, float, double := []ir.Type{ir.I32}, []ir.Type{ir.I32, ir.I32}, []ir.Type{ir.Float}, []ir.Type{ir.Double}
	all := map[string]intrinsic{
		"s.barrier":   {op: sBarrier, flags: ir.ReadsMemory | ir.WritesMemory},
		"endpgm":      {op: sEndProgram, flags: ir.WritesMemory},
		"s.sleep":     {op: define("s_sleep"), flags: ir.WritesMemory, params: word},
		"mbcnt.lo":    {vCountLow, 0, ir.I32, two},
		"mbcnt.hi":    {vCountHigh, 0, ir.I32, two},
		"ds.bpermute": {define("ds_bpermute_b32"), ir.WritesMemory, ir.I32, two},
		"ds.permute":  {define("ds_permute_b32"), ir.WritesMemory, ir.I32, two},
		"rcp.f64":     {vRecip64, 0, ir.Double, double},
		"rsq.f64":     {vRecipRoot, 0, ir.Double, double},
	}
	for name, mnemonic := range map[string]string{"rcp": "rcp", "sqrt": "sqrt", "rsq": "rsq", "exp2": "exp", "log": "log", "sin": "sin", "cos": "cos"} {
		all[name+".f32"] = intrinsic{define("v_"+mnemonic+"_f32", short|transcendental), 0, ir.Float, float}
	}
	return all
}()

var inputNames = map[string]input{
	"dispatch.ptr": dispatchPointer, "queue.ptr": queuePointer, "kernarg.segment.ptr": argumentPointer, "dispatch.id": dispatchID,
	"workgroup.id.x": groupX, "workgroup.id.y": groupY, "workgroup.id.z": groupZ, "workitem.id.x": itemX, "workitem.id.y": itemY, "workitem.id.z": itemZ,
}

func machine(b *ir.Builder, op mach.Opcode, t ir.Type, args ...ir.Value) ir.Value {
	return b.Emit(ir.Inst{Op: ir.Machine, Sub: instruction, Type: t, Aux: uint64(op)}, args...)
}

// replaceCall reports whether v is an intrinsic that it knows. The legalizer refuses any other.
func (a *adapter) replaceCall(v ir.Value) bool {
	g := a.GlobalOf(a.Resolve(a.Arg(v, 0)))
	switch {
	case g == nil:
		ir.Refuse(a.Pos, "indirect calls are not supported on AMDGCN, where every call is inlined")
	case !g.IsIntrinsic():
		ir.Refuse(a.Pos, "@%s must be defined in this module, since every call is inlined on AMDGCN", g.Name)
	}
	name, t, args := strings.TrimPrefix(g.Name, "llvm.amdgcn."), a.Type(v), a.ResolveArgs(v)[1:]
	with := a.expandIntrinsic(name, t, args)
	if with != ir.None && a.Type(with) == t && t != ir.Void {
		a.Replace(v, with)
	}
	return with != ir.None && a.Type(with) == t
}

func (a *adapter) takes(args []ir.Value, types ...ir.Type) bool {
	return slices.EqualFunc(args, types, func(arg ir.Value, t ir.Type) bool { return a.Type(arg) == t })
}

func (a *adapter) expandIntrinsic(name string, t ir.Type, args []ir.Value) ir.Value {
	if known, ok := intrinsics[name]; ok && a.takes(args, known.params...) {
		return a.Emit(ir.Inst{Op: ir.Machine, Sub: instruction, Flags: known.flags, Type: known.result, Aux: uint64(known.op)}, args...)
	}
	if in, ok := inputNames[name]; ok {
		return a.readID(in)
	}
	switch family, _, _ := strings.Cut(name, "."); {
	case name == "implicitarg.ptr" && a.Global != nil:
		return a.Offset(a.arguments(), int64(layOutArguments(a.Global).hidden))
	case name == "wavefrontsize":
		return a.Const(ir.I32, 64)
	case name == "wave.barrier":
		return a.Make(ir.Barrier, ir.Void)
	case (name == "is.shared" || name == "is.private") && a.takes(args, a.Module.Ptr(gpu.Generic)):
		high := a.Cast(ir.Trunc, ir.I32, a.ApplyInt(ir.LShr, a.Cast(ir.PtrToInt, ir.I64, args[0]), 32))
		return a.Cmp(ir.EQ, high, apertureOf(&a.Builder, map[string]int{"is.shared": gpu.Shared, "is.private": gpu.Private}[name]))
	case family == "ballot" && t.IsInt() && !t.IsVector() && a.takes(args, ir.I1):
		return a.Resize(ir.ZExt, t, a.Emit(ir.Inst{Op: ir.Machine, Sub: ballot, Flags: ir.WritesMemory, Type: ir.I64}, args[0]))
	case family == "readfirstlane" && a.takes(args, t):
		return a.byWords(args[0], a.firstLane)
	case family == "readlane" && a.takes(args, t, ir.I32):
		lane := a.firstLane(args[1])
		return a.byWords(args[0], func(x ir.Value) ir.Value {
			return a.Emit(ir.Inst{Op: ir.Machine, Sub: instruction, Flags: ir.WritesMemory, Type: ir.I32, Aux: uint64(vReadLane)}, x, lane)
		})
	case (name == "ubfe.i32" || name == "sbfe.i32") && a.takes(args, ir.I32, ir.I32, ir.I32):
		return a.extractField(name == "sbfe.i32", args[0], a.ApplyInt(ir.And, args[1], 31), a.ApplyInt(ir.And, args[2], 31))
	}
	return ir.None
}

func (a *adapter) readID(in input) ir.Value {
	switch {
	case in < dispatchID:
		return a.read(in, a.Module.Ptr(gpu.Constant))
	case in == dispatchID:
		return a.read(in, ir.I64)
	case in < itemX:
		return a.read(in, ir.I32)
	case a.packed:
		return a.ApplyInt(ir.And, a.ApplyInt(ir.LShr, a.read(packedItems, ir.I32), 10*int64(in-itemX)), 1023)
	}
	return a.Cast(ir.ZExt, ir.I32, a.read(in, ir.I16)) // which tells of its range, and takes no instruction
}

func (a *adapter) firstLane(x ir.Value) ir.Value {
	return a.Emit(ir.Inst{Op: ir.Machine, Sub: readFirstLane, Flags: ir.WritesMemory, Type: ir.I32}, x)
}

// byWords applies an operation on words to the bits of a scalar or a vector.
func (a *adapter) byWords(x ir.Value, apply func(word ir.Value) ir.Value) ir.Value {
	t := a.Type(x)
	if t.IsAggregate() || t.IsPtr() && t.IsVector() {
		return ir.None
	}
	in, out := ir.Bitcast, ir.Bitcast
	if t.IsPtr() {
		in, out = ir.PtrToInt, ir.IntToPtr
	}
	bits, words := ir.Int(t.Bits()), ir.Vector((t.Bits()+31)/32, ir.I32)
	x = a.Bitcast(words, a.Cast(ir.ZExt, ir.Int(words.Bits()), a.Cast(in, bits, x)))
	for i := range words.Lanes() {
		x = a.InsertAt(x, apply(a.Extract(x, i)), i)
	}
	return a.Cast(out, t, a.Cast(ir.Trunc, bits, a.Bitcast(ir.Int(words.Bits()), x)))
}

// extractField uses shifts, which the selector makes one instruction where the bounds are constant.
func (a *adapter) extractField(signed bool, x, offset, width ir.Value) ir.Value {
	down := ir.LShr
	if signed {
		down = ir.AShr
	}
	spare := a.ApplyInt(ir.And, a.Neg(width), 31)
	field := a.Apply(down, a.Apply(ir.Shl, a.Apply(down, x, offset), spare), spare)
	return a.Select(a.CmpInt(ir.EQ, width, 0), a.Zero(ir.I32), field)
}

func apertureOf(b *ir.Builder, space int) ir.Value {
	return b.Emit(ir.Inst{Op: ir.Machine, Sub: aperture, Type: ir.I32, Aux: uint64(space)})
}
