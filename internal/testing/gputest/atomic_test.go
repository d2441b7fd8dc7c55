package gputest_test

import (
	"fmt"
	"strings"
	"testing"
)

// PCIe drops most atomic updates, so they must be loops wherever llc's are.
func TestAtomicsLoopWhereLLCsDo(t *testing.T) {
	const kernel = `define amdgpu_kernel void @k%d(ptr addrspace(%d) %%p, i32 %%x) {
  %%old = atomicrmw %s ptr addrspace(%[2]d) %%p, i32 %%x %[4]s monotonic%s
  store i32 %%old, ptr addrspace(%[2]d) %%p
  ret void
}
`
	notes := []string{"", ", !amdgpu.no.remote.memory !0", ", !amdgpu.no.fine.grained.memory !0"}
	var kernels []string
	for _, space := range []int{0, 1, 3} {
		for _, update := range []string{"add", "xchg", "sub", "or", "umax", "uinc_wrap"} {
			for _, scope := range []string{"", `syncscope("agent")`, `syncscope("workgroup")`} {
				for _, note := range notes {
					kernels = append(kernels, fmt.Sprintf(kernel, len(kernels), space, update, scope, note))
				}
			}
		}
	}
	source := "target triple = \"amdgcn-amd-amdhsa\"\n" + strings.Join(kernels, "") + "!0 = !{}\n"
	on(t, []device{gfx90a, gfx942}, func(t *testing.T, d device) {
		ours := strings.Split(d.compile(t, source, true), "s_endpgm")
		theirs := strings.Split(d.llc(t, source, "-amdgpu-atomic-optimizer-strategy=None"), "s_endpgm")
		for i, text := range kernels {
			if got, want := strings.Contains(ours[i], "cmpswap"), strings.Contains(theirs[i], "cmpswap"); got != want {
				t.Errorf("has a loop: %v, want %v:\n%s", got, want, text)
			}
		}
	})
}
