package gputest_test

import (
	"regexp"
	"strings"
	"testing"
)

func TestLaunchBoundsAreWhatLLCWrites(t *testing.T) {
	const source = `target triple = "nvptx64-nvidia-cuda"
@managed = addrspace(1) externally_initialized global i32 0
@plain = addrspace(1) global i32 0
define ptx_kernel void @limits() "nvvm.maxntid"="8,4" "nvvm.minctasm"="2" "nvvm.maxnreg"="32" { ret void }
define ptx_kernel void @exact() "nvvm.reqntid"="3" "nvvm.cluster_dim"="2,1,1" { ret void }
define ptx_kernel void @any_cluster() "nvvm.cluster_dim"="0,0,0" { ret void }
define ptx_kernel void @small_cluster() "nvvm.maxclusterrank"="4" { ret void }
define void @annotated() { ret void }
!nvvm.annotations = !{!0, !1, !2}
!0 = !{ptr addrspace(1) @managed, !"managed", i32 1}
!1 = !{ptr @annotated, !"kernel", i32 1, !"maxntidy", i32 16, !"minctasm", i32 3}
!2 = !{ptr @annotated, !"cluster_dim_x", i32 2, !"maxnreg", i32 40}
`
	directive := regexp.MustCompile(`\.(entry \w+|attribute\S+|(max|min|req|explicit)\w+[ ,\d]*)`)
	directives := func(text string) string {
		return strings.ReplaceAll(strings.Join(directive.FindAllString(text, -1), "\n"), " ", "")
	}
	ours := sm90.compile(t, source, true)
	if got, want := directives(ours), directives(sm90.llc(t, source)); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	sm90.assemble(t, ours)
}
