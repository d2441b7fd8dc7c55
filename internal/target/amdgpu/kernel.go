package amdgpu

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
	"github.com/weft/weft/internal/target/gpu"
)

// span is where an argument lies.
type span struct{ offset, size uint64 }

// argumentLayout is the memory from which a kernel reads its arguments.
type argumentLayout struct {
	explicit    []span
	hidden      uint64 // the offset of those that the run time adds
	size, align uint64
}

// hiddenBytes is the room for the hidden arguments of code objects 5 and 6.
const hiddenBytes = 256

func lacks(g *ir.Global, what string) bool {
	_, stated := g.Func.Options["amdgpu-no-"+what]
	return stated
}

func layOutArguments(g *ir.Global) argumentLayout {
	layout, m := argumentLayout{align: 4}, g.Func.Module
	for _, param := range g.Sig.Params {
		t, align := param.Type, m.Align(param.Type)
		if param.Attrs&ir.ByVal != 0 {
			ir.Refuse(g.Pos, "the kernel @%s has a byval parameter, which on AMDGCN must be byref", g.Name)
		} else if param.Attrs&ir.ByRef != 0 {
			if t, align = param.Pointee, uint64(param.Align); align == 0 {
				align = m.Align(t)
			}
		}
		at := span{ir.AlignUp(layout.size, align), m.Size(t)}
		layout.explicit, layout.size, layout.align = append(layout.explicit, at), at.offset+at.size, max(layout.align, align)
	}
	if layout.hidden = ir.AlignUp(layout.size, 8); !lacks(g, "implicitarg-ptr") {
		layout.size, layout.align = layout.hidden+hiddenBytes, max(layout.align, 8)
	}
	layout.size = ir.AlignUp(layout.size, 4)
	return layout
}

// maxGroupSize returns the most threads that a workgroup of f may have.
func maxGroupSize(f *ir.Func) int {
	const limit = 1024
	bounds, stated := f.Options["amdgpu-flat-work-group-size"]
	if !stated {
		return limit
	}
	_, upper, _ := strings.Cut(bounds, ",")
	n, err := strconv.Atoi(strings.TrimSpace(upper))
	if err != nil || n < 1 || n > limit {
		ir.Refuse(f.Global.Pos, "amdgpu-flat-work-group-size must be two numbers of at most %d, not %q", limit, bounds)
	}
	return n
}

// kernel is what the descriptor and the metadata say of one.
type kernel struct {
	*mach.Func
	arguments        argumentLayout
	scalars, vectors mach.Reg
	scratch          int64
}

func (k *kernel) has(in input) int { return int(k.Frame.Inputs >> in & 1) }

// Describe returns a kernel's descriptor, and its entry in the metadata.
func (t *Target) Describe(f *mach.Func, _ mach.Namer) (directives, record []byte) {
	g := f.IR.Global
	if len(g.Sig.Results) > 0 || g.Sig.Variadic || g.Linkage == ir.Private {
		ir.Refuse(g.Pos, "the kernel @%s must return void, and be neither variadic nor private", g.Name)
	}
	k := &kernel{Func: f, arguments: layOutArguments(g), scratch: scratchBytes(f)}
	k.scalars, k.vectors = registersInUse(f)
	return t.descriptor(k, object.AppendName(nil, strings.TrimPrefix(g.Name, "\x01"))), k.metadata()
}

func (t *Target) descriptor(k *kernel, name []byte) []byte {
	out := fmt.Appendf(nil, "\t.section\t.rodata,\"a\",@progbits\n\t.p2align\t6\n\t.amdhsa_kernel %s\n", name)
	set := func(key string, value int) { out = fmt.Appendf(out, "\t\t.amdhsa_%s %d\n", key, value) }
	usesScratch := int(min(1, k.scratch))
	set("group_segment_fixed_size", int(k.Frame.SharedBytes))
	set("private_segment_fixed_size", int(k.scratch))
	set("kernarg_size", int(k.arguments.size))
	for in, key := range [...]string{"dispatch_ptr", "queue_ptr", "kernarg_segment_ptr", "dispatch_id"} {
		set("user_sgpr_"+key, k.has(input(in)))
	}
	if t.generation == gfx942 {
		set("enable_private_segment", usesScratch)
	} else {
		set("user_sgpr_flat_scratch_init", usesScratch)
		set("system_sgpr_private_segment_wavefront_offset", usesScratch)
	}
	for i, axis := range "xyz" {
		set("system_sgpr_workgroup_id_"+string(axis), k.has(groupX+input(i)))
	}
	set("system_vgpr_workitem_id", int(itemDimensions(k.Frame.Inputs)))
	set("next_free_vgpr", int(k.vectors))
	set("next_free_sgpr", int(k.scalars))
	if t.generation >= gfx90a {
		set("accum_offset", ir.AlignUp(int(k.vectors), 4))
	}
	const keepSubnormals = 3
	set("float_denorm_mode_32", keepSubnormals)
	set("float_denorm_mode_16_64", keepSubnormals)
	return append(out, "\t.end_amdhsa_kernel\n"...)
}

// hiddenArguments are what the run time can put after the explicit ones. An attribute may say that one is not needed.
var hiddenArguments = [...]struct {
	span
	kind, unless string
}{
	{span{0, 4}, "block_count_x", ""}, {span{4, 4}, "block_count_y", ""}, {span{8, 4}, "block_count_z", ""},
	{span{12, 2}, "group_size_x", ""}, {span{14, 2}, "group_size_y", ""}, {span{16, 2}, "group_size_z", ""},
	{span{18, 2}, "remainder_x", ""}, {span{20, 2}, "remainder_y", ""}, {span{22, 2}, "remainder_z", ""},
	{span{40, 8}, "global_offset_x", ""}, {span{48, 8}, "global_offset_y", ""}, {span{56, 8}, "global_offset_z", ""}, {span{64, 2}, "grid_dims", ""},
	{span{80, 8}, "hostcall_buffer", "hostcall-ptr"}, {span{88, 8}, "multigrid_sync_arg", "multigrid-sync-arg"}, {span{96, 8}, "heap_v1", "heap-ptr"},
	{span{104, 8}, "default_queue", "default-queue"}, {span{112, 8}, "completion_action", "completion-action"},
	{span{120, 4}, "dynamic_lds_size", ""}, {span{200, 8}, "queue_ptr", "queue-ptr"},
}

var spaceNames = map[int]string{gpu.Generic: "generic", gpu.Global: "global", gpu.Shared: "local", gpu.Constant: "constant", gpu.Private: "private"}

// specialScalars are the condition mask, the scratch base and the replay mask, which count beside the numbered ones.
const specialScalars = 6

func (k *kernel) metadata() []byte {
	g := k.IR.Global
	name := strings.TrimPrefix(g.Name, "\x01")
	out := fmt.Appendf(nil, "  - .name: !str %q\n    .symbol: %q\n", name, name+".kd")
	set := func(key string, value int) { out = fmt.Appendf(out, "    .%s: %d\n", key, value) }
	set("group_segment_fixed_size", int(k.Frame.SharedBytes))
	set("private_segment_fixed_size", int(k.scratch))
	set("kernarg_segment_size", int(k.arguments.size))
	set("kernarg_segment_align", int(k.arguments.align))
	set("max_flat_workgroup_size", maxGroupSize(k.IR))
	set("wavefront_size", 64)
	set("sgpr_count", int(k.scalars)+specialScalars)
	set("vgpr_count", int(k.vectors))
	if k.IR.Options["uniform-work-group-size"] == "true" {
		set("uniform_work_group_size", 1)
	}
	var list []string
	add := func(at span, kind string) {
		list = append(list, fmt.Sprintf("\n      {.offset: %d, .size: %d, .value_kind: %s}", at.offset, at.size, kind))
	}
	for i, at := range k.arguments.explicit {
		add(at, kindOf(&g.Sig.Params[i]))
	}
	for _, hidden := range hiddenArguments {
		if !lacks(g, "implicitarg-ptr") && !lacks(g, hidden.unless) && (hidden.kind != "dynamic_lds_size" || k.has(dynamicShared) != 0) {
			add(span{k.arguments.hidden + hidden.offset, hidden.size}, "hidden_"+hidden.kind)
		}
	}
	return fmt.Appendf(out, "    .uses_dynamic_stack: false\n    .args: [%s]\n", strings.Join(list, ","))
}

// kindOf returns the value_kind of a parameter, and the keys that go with it.
func kindOf(param *ir.Slot) string {
	switch t := param.Type; {
	case !t.IsPtr() || t.IsVector() || param.Attrs&ir.ByRef != 0:
		return "by_value"
	case t.AddrSpace() == gpu.Shared:
		return fmt.Sprintf("dynamic_shared_pointer, .address_space: local, .pointee_align: %d", max(1, param.Align))
	case spaceNames[t.AddrSpace()] == "":
		return "by_value"
	case param.Attrs&ir.NoAlias != 0 && param.Attrs&ir.ReadOnly != 0:
		return "global_buffer, .actual_access: read_only, .address_space: " + spaceNames[t.AddrSpace()]
	default:
		return "global_buffer, .address_space: " + spaceNames[t.AddrSpace()]
	}
}

// Trailer returns the metadata, after the no-ops that the instruction cache may prefetch beyond the last kernel.
func (t *Target) Trailer(m *ir.Module, records [][]byte) []byte {
	for _, g := range m.Globals {
		if g.Func != nil && len(records) == 0 {
			ir.Refuse(g.Pos, "@%s is no amdgpu_kernel, and nor is any other function: on AMDGCN only kernels are compiled, with their callees inlined", g.Name)
		}
		if g.Init == nil || g.IsIntrinsic() {
			continue
		}
		for _, ref := range g.Init.Refs {
			if target := m.Globals[ref.Target.Global]; t.Omits(target) {
				ir.Refuse(g.Pos, "the initializer of @%s cannot have the address of @%s on AMDGCN", g.Name, target.Name)
			}
		}
	}
	if len(records) == 0 {
		return nil
	}
	const nop = 0xBF800000
	return fmt.Appendf(nil, "\t.text\n\t.p2alignl 6, %#x\n\t.fill 256, 4, %#[1]x\n\t.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.target: %s\namdhsa.kernels:\n%s...\n\t.end_amdgpu_metadata\n",
		nop, t.name(), bytes.Join(records, nil))
}
