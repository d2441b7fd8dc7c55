package layout_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/weft/weft/internal/codegen"
	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
)

// earlyReturn has a loop and a return that need no frame, and a loop and two returns that do. The weights decide which
// of them the layout puts first.
const earlyReturn = `
declare i32 @work(ptr)
define i32 @f(ptr %p) ATTRIBUTES {
entry:
  br label %scan
scan:
  %node = phi ptr [ %p, %entry ], [ %next, %step ]
  %end = icmp eq ptr %node, null
  br i1 %end, label %done, label %step, !prof !0
step:
  %next = load ptr, ptr %node
  %marked = icmp eq ptr %next, %node
  br i1 %marked, label %retry, label %scan, !prof !1
retry:
  %status = call i32 @work(ptr %node)
  switch i32 %status, label %done [ i32 1, label %retry  i32 100, label %tail ]
tail:
  %result = tail call i32 @work(ptr %node)
  ret i32 %result
done:
  %r = phi i32 [ 0, %scan ], [ %status, %retry ]
  ret i32 %r
}
!0 = !{!"branch_weights", i32 EXITS, i32 10}
!1 = !{!"branch_weights", i32 3, i32 10}
`

// rules is what an unwinder knows at one place.
type rules struct {
	base     int32
	offset   int64
	isSigned bool
	saved    map[int32]int64
}

// rulesByBlock reads the notes in the order of the code, as an unwinder does.
func rulesByBlock(f *mach.Func) (atStart, atEnd map[ir.Block]string) {
	atStart, atEnd = map[ir.Block]string{}, map[ir.Block]string{}
	now := rules{base: -1, saved: map[int32]int64{}}
	var remembered []rules
	for _, b := range f.Order {
		insts := f.Blocks[b].Insts
		atStart[b] = fmt.Sprint(now)
		for i, in := range insts {
			switch in.Op {
			case mach.CFADefine:
				now.base, now.offset = in.Disp, in.Imm
			case mach.CFASaved:
				now.saved = maps.Clone(now.saved)
				now.saved[in.Disp] = in.Imm
			case mach.CFASigned:
				now.isSigned = !now.isSigned
			case mach.CFARemember:
				remembered = append(remembered, now)
			case mach.CFARestore:
				now, remembered = remembered[len(remembered)-1], remembered[:len(remembered)-1]
				if i == 0 {
					atStart[b] = fmt.Sprint(now)
				}
			}
		}
		atEnd[b] = fmt.Sprint(now)
	}
	return atStart, atEnd
}

func compileEarlyReturn(t *testing.T, triple, attributes, exits string) *mach.Func {
	source := strings.NewReplacer("ATTRIBUTES", attributes, "EXITS", exits).Replace(earlyReturn)
	choice := target.Choice{Triple: triple}
	m, err := text.Parse("test.ll", source, text.Options{Layout: choice.Layout})
	if err != nil {
		t.Fatal(err)
	}
	targets, err := choice.ResolveFor(m)
	if err != nil {
		t.Fatal(err)
	}
	return new(codegen.Context).Compile(m.Lookup("f").Func, targets.Base, lower.Options{Optimize: true})
}

func TestUnwindRulesAgreeAlongEveryEdge(t *testing.T) {
	orders := map[bool]bool{}
	for _, triple := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf"} {
		for _, attributes := range []string{"", `"frame-pointer"="all" "sign-return-address"="non-leaf"`} {
			for _, exits := range []string{"1", "1000"} {
				f, name := compileEarlyReturn(t, triple, attributes, exits), triple+" "+attributes+" "+exits
				if f.Frame.Prologue == ir.Entry {
					t.Errorf("%s: the prologue is at the entry", name)
				}
				orders[f.EndsFrameless()] = true
				atStart, atEnd := rulesByBlock(f)
				for _, b := range f.Order {
					for _, e := range f.Blocks[b].Succs {
						if atEnd[b] != atStart[e.Block] {
							t.Errorf("%s: b%d ends with %s, and b%d starts with %s",
								name, b, atEnd[b], e.Block, atStart[e.Block])
						}
					}
				}
			}
		}
	}
	if len(orders) < 2 {
		t.Error("the blocks without a frame should come before the others in some cases, and after them in some")
	}
}
