package request

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// table holds the rules for each kind of request. The first that covers the name, the value and the machine decides.
//
// What no rule covers is refused. A rule that refuses is there to say more: which flag is the cause, that reports
// would be wrong too (inReports), or that a declaration may carry the attribute (all but those marked atCalls).
var table = [ir.NumRequestKinds][]rule{
	ir.KeywordAttribute: {
		honoured(all, "alwaysinline", "builtin", "convergent", "nobuiltin", "noinline", "noredzone", "optnone",
			"nomerge", "returns_twice", "strictfp", "uwtable"),
		// No pass takes an access or an offset as proof that a pointer is not null.
		honoured(all, "null_pointer_is_valid"),
		honoured(cpus, "ssp", "sspreq", "sspstrong"),
		harmless(gpus, "ssp", "sspreq", "sspstrong"), // the host's flag: no return address lies in a GPU's frame
		honoured(cpus, "alignstack"),
		honoured(X86, "nocf_check"),
		honoured(X86|AArch64, "naked"),
		harmless(all, "nocf_check"),
		// Facts.
		harmless(all, "allockind", "allocsize", "argmemonly", "inaccessiblemem_or_argmemonly", "inaccessiblememonly",
			"memory", "mustprogress", "nocallback", "nocreateundeforpoison", "nodivergencesource", "nofree",
			"norecurse", "noreturn", "nosync", "nounwind", "readnone", "readonly", "speculatable", "vscale_range",
			"willreturn", "writeonly"),
		// Hints, and limits on what weft never does.
		harmless(all, "cold", "coro_elide_safe", "coro_only_destroy_when_complete", "hot", "inlinehint", "jumptable",
			"minsize", "nonlazybind", "nooutline", "optdebug", "optforfuzzing", "optsize"),
		// These steer passes that clang has run before it writes IR, so the instrumentation is in the code.
		harmless(all, "disable_sanitizer_instrumentation", "no_sanitize_address", "no_sanitize_hwaddress", "noprofile",
			"nosanitize_bounds", "nosanitize_coverage", "sanitize_address_dyninit",
			"sanitize_alloc_token", "sanitize_numerical_stability",
			"sanitize_realtime", "sanitize_realtime_blocking", "sanitize_type", "skipprofile"),
		// So do these, and weft adds no load beyond an object.
		honoured(all, "sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_thread"),
		harmless(all, "code_model").valued("small"),
		harmless(cpus, "denormal_fpenv"), // see "denormal-fp-math"
		refused(all, "alignstack", "code_model", "hybrid_patchable", "partition"),
		refused(all, "denormal_fpenv", "naked", "presplitcoroutine").inReports(),
		refused(all, "noduplicate").atCalls(),
		refused(all, "fn_ret_thunk_extern").from("-mfunction-return"),
		refused(all, "noimplicitfloat").from("-mno-implicit-float").inReports(),
		refused(all, "safestack").from("-fsanitize=safe-stack"),
		refused(all, "sanitize_memtag").from("-fsanitize=memtag"),
		refused(all, "shadowcallstack").from("-fsanitize=shadow-call-stack"),
		refused(all, "speculative_load_hardening").from("-mspeculative-load-hardening").inReports(),
	},

	ir.StringAttribute: {
		honoured(all, "target-cpu", "tune-cpu", "disable-tail-calls", "no-builtins", "no-builtin-*", "no-jump-tables",
			"stack-protector-buffer-size"),
		harmless(all, "strictfp"), // LLVM 16 and older write it beside the keyword
		honoured(all, "frame-pointer").valued("all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"),
		// Every frame is probed a page at a time, which serves for a call to Rust's routine too.
		honoured(cpus, "probe-stack").valued("inline-asm", "__rust_probestack"),
		honoured(cpus, "stack-probe-size").within(4096, math.MaxInt64),
		harmless(gpus, "probe-stack", "stack-probe-size"),
		honoured(cpus, "stackrealign"),
		honoured(X86, "min-legal-vector-width"),
		honoured(X86, "prefer-vector-width").valued("128", "256", "512", "none"),
		harmless(all&^X86, "min-legal-vector-width", "prefer-vector-width"),
		harmless(gpus, "stackrealign"), // their stacks are always aligned
		honoured(AArch64, "branch-target-enforcement", "guarded-control-stack"),
		honoured(AArch64, "sign-return-address").valued("all", "non-leaf"),
		honoured(AArch64, "sign-return-address-key").valued("a_key", "b_key"),
		harmless(all, "branch-protection-pauth-lr", "branch-target-enforcement", "guarded-control-stack",
			"use-soft-float").valued("false"),
		harmless(all, "sign-return-address").valued("none"),
		honoured(NVPTX, "nvvm.cluster_dim", "nvvm.maxclusterrank", "nvvm.maxnreg", "nvvm.maxntid", "nvvm.minctasm",
			"nvvm.reqntid"),
		honoured(AMDGCN, "amdgpu-flat-work-group-size", "uniform-work-group-size"),
		// On a CPU these tell how the program has set the processor. On a GPU they ask the compiler to set it.
		harmless(cpus, "denormal-fp-math", "denormal-fp-math-f32"),
		harmless(gpus, "denormal-fp-math", "denormal-fp-math-f32").valued("ieee", "ieee,ieee", "dynamic",
			"dynamic,dynamic"),
		// Leave to compute less exactly.
		harmless(all, "amdgpu-unsafe-fp-atomics", "approx-func-fp-math", "correctly-rounded-divide-sqrt-fp-math",
			"less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math", "no-trapping-math",
			"reciprocal-estimates", "strict-float-cast-overflow", "unsafe-fp-math"),
		// Facts and hints.
		harmless(all, "alloc-family", "alloc-variant-zeroed",
			"amdgpu-agpr-alloc", "amdgpu-implicitarg-num-bytes", "amdgpu-max-num-workgroups", "amdgpu-memory-bound",
			"amdgpu-no-*", "amdgpu-num-sgpr", "amdgpu-num-vgpr", "amdgpu-wave-limiter", "amdgpu-waves-per-eu",
			"clang.arc.no_objc_arc_exceptions", "fmv-features", "kernel", "llvm.assume", "memprof",
			"modular-format", "no-inline-line-tables", "no-stack-arg-probe",
			"nvvm.grid_constant", "omp_target_num_teams", "omp_target_thread_limit",
			"ompx_*", "profile-sample-accurate", "sample-profile-suffix-elision-policy", "thunk",
			"uniform-work-group-size", "use-sample-profile", "vector-function-abi-variant", "warn-stack-size", "_ZGV*"),
		// What LLVM's inliner notes for itself.
		harmless(all, "call-inline-cost", "call-threshold-bonus", "function-inline-*", "inline-max-stacksize",
			"inline-remark"),
		harmless(all, "no-frame-pointer-elim").valued("false"),
		harmless(all, "patchable-function-entry", "patchable-function-prefix").valued("0"),
		harmless(all, "function-instrument").valued("xray-never"),
		harmless(all, "zero-call-used-regs").valued("skip"),
		// These steer passes that clang has run.
		harmless(all, "cfi-canonical-jump-table", "no_sanitize_*", "sanitize_thread_no_checking_at_run_time"),
		// Diagnostics about calls that remain, which change no code.
		harmless(all, "dontcall-error", "dontcall-warn"),
		refused(all, "interrupt", "no_caller_saved_registers", "no-realign-stack", "split-stack"),
		refused(all, "bss-section", "data-section", "implicit-section-name", "relro-section",
			"rodata-section").from("#pragma clang section"),
		refused(all, "branch-protection-pauth-lr", "branch-target-enforcement",
			"sign-return-address*").from("-mbranch-protection"),
		refused(all, "denormal-fp-math*").from("-fgpu-flush-denormals-to-zero"),
		refused(all, "fentry-call", "instrument-function-*").from("-pg or -finstrument-functions"),
		refused(all, "function-instrument", "xray-*").from("-fxray-instrument"),
		refused(all, "patchable-function*").from("-fpatchable-function-entry"),
		refused(all, "trap-func-name").from("-ftrap-function").atCalls(),
		refused(all, "use-soft-float").from("-msoft-float").inReports(),
		refused(all, "zero-call-used-regs").from("-fzero-call-used-regs"),
	},

	ir.ParameterAttribute: {
		honoured(all, "align", "byref", "byval", "signext", "sret", "zeroext"),
		honoured(X86|AArch64, "nest"),
		honoured(AArch64|ARMv7, "alignstack"),
		harmless(all, "inreg"), // these conventions use registers wherever they can
		harmless(all, "allocalign", "allocptr", "captures", "dead_on_return", "dead_on_unwind", "dereferenceable",
			"dereferenceable_or_null", "elementtype", "immarg", "initializes", "noalias", "nocapture", "noext",
			"nofpclass", "nofree", "nonnull", "noundef", "range", "readnone", "readonly", "returned", "writable",
			"writeonly"),
		refused(all, "inalloca", "preallocated", "swiftasync", "swifterror", "swiftself").atCalls(),
	},

	ir.CallingConvention: {
		honoured(all, "ccc"),
		harmless(all, "coldcc", "fastcc"), // they let the compiler choose, and weft chooses C's
		honoured(X86, "x86_64_sysvcc"),
		honoured(AArch64, "aarch64_sve_vector_pcs", "aarch64_vector_pcs"),
		honoured(ARMv7, "arm_aapcs_vfpcc", "arm_aapcscc"),
		honoured(gpus, "amdgpu_kernel", "ptx_device", "ptx_kernel", "spir_kernel"),
	},

	ir.TargetFeature: {
		honoured(X86, "+reserve-r12", "+reserve-r13", "+reserve-r14", "+reserve-r15"),
		honoured(AArch64, "+reserve-x1", "+reserve-x2", "+reserve-x3", "+reserve-x4", "+reserve-x5", "+reserve-x6",
			"+reserve-x7", "+reserve-x9", "+reserve-x10", "+reserve-x11", "+reserve-x12", "+reserve-x13",
			"+reserve-x14", "+reserve-x15", "+reserve-x18", "+reserve-x20", "+reserve-x21", "+reserve-x22",
			"+reserve-x23", "+reserve-x24", "+reserve-x25", "+reserve-x26", "+reserve-x27", "+reserve-x28"),
		honoured(ARMv7, "+reserve-r9"),
		// Features that are demands.
		refused(all, "+reserve-*", "+call-saved-*").from("-ffixed-REGISTER or -fcall-saved-REGISTER"),
		refused(all, "+soft-float*").from("-msoft-float").inReports(),
		refused(all, "+strict-align").from("-mstrict-align or -mno-unaligned-access").inReports(),
		refused(all, "+harden-sls-*").from("-mharden-sls"),
		refused(all, "+execute-only").from("-mexecute-only"),
		refused(all, "+fix-*").from("-mfix-ERRATUM, which Android has on by default"),
		refused(all, "+tagged-globals").from("-fsanitize=hwaddress"),
		refused(X86, "+retpoline*").from("-mretpoline"),
		refused(X86, "+lvi-*", "+seses").from("-mlvi-hardening, -mlvi-cfi or -mseses").inReports(),
		refused(X86, "+16bit-mode", "+32bit-mode", "+x32").inReports(),
		refused(AArch64, "+tpidr-el*", "+tpidrro-el0").from("-mtp"),
		refused(ARMv7, "+read-tp-tpidrprw", "+read-tp-tpidrurw").from("-mtp"),
		refused(ARMv7, "+aapcs-frame-chain*", "+big-endian-instructions", "+long-calls", "+no-movt"),
		refused(ARMv7, "+mclass", "+noarm").inReports(),
		refused(AMDGCN, "+precise-memory", "+tgsplit", "+wavefrontsize32", "-wavefrontsize64"),
		// What weft takes for granted cannot be turned off.
		refused(X86, "-sse", "-sse2").from("-mgeneral-regs-only or -mno-sse").inReports(),
		refused(X86, "-64bit", "-cmov", "-evex512", "-x87"),
		refused(AArch64, "-fp-armv8", "-neon").from("-mgeneral-regs-only, +nofp or +nosimd").inReports(),
		refused(ARMv7, "-neon").advise("give clang -mfpu=neon, or name a CPU that has NEON with -mcpu"),
		// Any other that is on only permits instructions. Any other that is off, weft obeys or never uses.
		harmless(all, "+*", "-*"),
	},

	ir.ModuleFlag: {
		honoured(all, "SemanticInterposition"),
		honoured(X86, "cf-protection-branch", "cf-protection-return"),
		honoured(AArch64, "branch-target-enforcement", "guarded-control-stack", "sign-return-address",
			"sign-return-address-all", "sign-return-address-with-bkey"),
		honoured(cpus, "stack-protector-guard").valued("global"),
		honoured(X86, "stack-protector-guard").valued("tls"),
		honoured(X86, "stack-protector-guard-reg").valued("fs", "gs"),
		honoured(X86, "stack-protector-guard-offset").within(math.MinInt32, math.MaxInt32),
		honoured(cpus, "probe-stack").valued("inline-asm"),
		honoured(cpus, "stack-probe-size").within(4096, math.MaxInt64),
		// The host's flags, which reach the device's half of a program too.
		harmless(gpus, "cf-protection-*", "probe-stack", "stack-probe-size", "stack-protector-guard*"),
		// Versions 5 and 6 lay out a kernel's hidden arguments alike.
		honoured(AMDGCN, "amdgpu_code_object_version", "amdhsa_code_object_version").valued("500", "600"),
		refused(AMDGCN, "amdgpu_code_object_version",
			"amdhsa_code_object_version").advise("give clang -mcode-object-version=5"),
		harmless(all, "Code Model").valued("0", "1"), // tiny and small
		harmless(all, "branch-protection-pauth-lr", "branch-target-enforcement", "cf-protection-*",
			"guarded-control-stack", "ptrauth-*", "sign-return-address*").valued("0"),
		// Code is always position independent, and can always be unwound. Functions state their own frame pointers.
		harmless(all, "PIC Level", "PIE Level", "RtLibUseGOT", "SkipRaxSetup", "direct-access-external-data",
			"frame-pointer", "uwtable"),
		// Debug information, profiles, link-time optimization, and facts about the source.
		harmless(all, "CG Profile", "CSProfileSummary", "CodeView", "CodeViewGHash", "DWARF64",
			"Debug Info Version", "Dwarf Version", "EnableSplitLTOUnit", "EnableValueProfiling", "LTOPostLink",
			"Large Data Threshold", "MaxTLSAlign", "MemProfProfileFilename", "ProfileSummary", "SDK Version",
			"StrictVTablePointers", "StrictVTablePointersRequirement", "ThinLTO", "UnifiedLTO", "Virtual Function Elim",
			"amdgpu_hostcall", "amdgpu_printf_kind", "debug-info-assignment-tracking", "min_enum_size", "nosanitize_*",
			"nvvm-reflect-*", "openmp", "openmp-device", "wchar_size"),
		refused(all, "Code Model").from("-mcmodel"),
		refused(all, "function_return_thunk_extern").from("-mfunction-return"),
		refused(all, "kcfi*").from("-fsanitize=kcfi"),
		refused(all, "override-stack-alignment").from("-mstack-alignment"),
		refused(all, "stack-protector-guard*").from("-mstack-protector-guard and its like"),
	},

	ir.GlobalMetadata: {
		honoured(cpus, "func_sanitize").valued(""), // the parser gives a value to the form of LLVM 16
		// Without !associated the linker only keeps more. An absolute symbol is found like any other.
		harmless(all, "absolute_symbol", "associated"),
		harmless(all, "PGOFuncName", "PGOName", "annotation", "callback", "dbg", "guid", "intel_reqd_sub_group_size",
			"kernel_arg_*", "prof", "reqd_work_group_size", "section_prefix", "srcloc", "type", "vcall_visibility",
			"vec_type_hint", "work_group_size_hint"),
	},

	// LLVM lets any pass drop an instruction's metadata, and ignores a list whose name it does not know.
	// So of these two kinds only those bind that its code generator reads.
	ir.InstructionMetadata: {
		refused(all, "callalign", "pcsections"),
		honoured(all, "llvm.loop", "nontemporal"),
		harmless(all, "dbg", "prof", "tbaa", "*"),
	},
	ir.NamedMetadata: {
		refused(all, "llvm.dependent-libraries", "llvm.linker.options").advise("name the library when you link"),
		refused(all, "llvm.embedded.objects", "llvm.printf.fmts", "llvm.symvers"),
		honoured(all, "llvm.module.flags", "nvvm.annotations"),
		harmless(all, "*"),
	},

	ir.Annotation: {
		honoured(gpus, "kernel"),
		honoured(NVPTX, "cluster_dim_x", "cluster_dim_y", "cluster_dim_z", "cluster_max_blocks", "managed",
			"maxclusterrank", "maxnreg", "maxntidx", "maxntidy", "maxntidz", "minctasm", "reqntidx", "reqntidy",
			"reqntidz"),
		harmless(all, "grid_constant"),
	},

	ir.SpecialVariable: {
		honoured(all, "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors", "llvm.used"),
		harmless(all, "llvm.global.annotations"),
	},
}
