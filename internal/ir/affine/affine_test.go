package affine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/text"
)

// grid is a nest over i and j, whose inner loop ends at the first argument and has the second for its body.
// The pointer %%p moves on by an element in each iteration of the inner loop, and never back.
const grid = `
define void @f(ptr %%m, ptr %%other, i64 %%n, i64 %%stride) {
entry:
  br label %%row
row:
  %%i = phi i64 [0, %%entry], [%%i.next, %%done]
  %%first = phi ptr [%%m, %%entry], [%%p.next, %%done]
  %%i.next = add i64 %%i, 1
  br label %%column
column:
  %%j = phi i64 [0, %%row], [%%j.next, %%column]
  %%p = phi ptr [%%first, %%row], [%%p.next, %%column]
  %%start = mul i64 %%i, %%stride
  %%index = add i64 %%start, %%j
  %%here = getelementptr i32, ptr %%m, i64 %%index
  %[2]s
  %%p.next = getelementptr i32, ptr %%p, i64 1
  %%j.next = add i64 %%j, 1
  %%more = icmp slt i64 %%j.next, %[1]s
  br i1 %%more, label %%column, label %%done
done:
  %%again = icmp ne i64 %%i.next, %%n
  br i1 %%again, label %%row, label %%exit
exit:
  ret void
}`

func lift(t *testing.T, limit, body string) (*affine.Nest, error) {
	t.Helper()
	m, err := text.Parse("grid.ll", fmt.Sprintf(grid, limit, body), text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	fn := affine.Function{
		Func: m.Lookup("f").Func, CFG: new(analysis.CFG), Loops: new(analysis.Loops), Aliases: new(analysis.Aliases),
	}
	fn.CFG.Compute(fn.Func)
	fn.Loops.Compute(fn.Func, fn.CFG)
	fn.Aliases.Compute(fn.Func)
	return affine.Lift(fn, &fn.Loops.All[0], nil)
}

func mustLift(t *testing.T, limit, body string) *affine.Nest {
	t.Helper()
	n, err := lift(t, limit, body)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestDistancesAndDirections(t *testing.T) {
	const body = `%%rows = mul i64 %%stride, %d
  %%apart = add i64 %%rows, %d
  %%there = getelementptr i32, ptr %%here, i64 %%apart
  %%x = load i32, ptr %%there
  store i32 %%x, ptr %%here`
	// An element that lies ahead is loaded in an iteration before the one that stores it.
	directions := map[int64]affine.Direction{-2: affine.Later, 0: affine.Same, 3: affine.Earlier}
	for down, outer := range directions {
		for right, inner := range directions {
			n := mustLift(t, "%n", fmt.Sprintf(body, down, right))
			isOfLoad := func(d affine.Dependence) bool { return d.Other != d.Store }
			d := n.Dependences[slices.IndexFunc(n.Dependences, isOfLoad)]
			i, j := n.Loops[0], n.Loops[1]
			want := []affine.Link{{AtStore: j, AtOther: j, Distance: -right}, {AtStore: i, AtOther: i, Distance: -down}}
			if !slices.Equal(d.Links, want) || d.Direction(i, i) != outer || d.Direction(j, j) != inner {
				t.Errorf("m[i%+d][j%+d] has the links %+v", down, right, d.Links)
			}
		}
	}
}

func TestOneStrideForTwoLoopsLinksNeither(t *testing.T) {
	n := mustLift(t, "%n", "%sum = add i64 %i, %j\n%at = getelementptr i32, ptr %m, i64 %sum\nstore i32 0, ptr %at")
	for _, loop := range n.Loops {
		if got := n.Dependences[0].Direction(loop, loop); got != affine.AnyDirection {
			t.Errorf("loop %d has the direction %b", loop.Counter, got)
		}
	}
}

func TestAPointerWalksThroughBothLoops(t *testing.T) {
	n := mustLift(t, "%n", "store i32 0, ptr %p")
	offset, outer, inner := n.Accesses[0].Address.Offset, n.Loops[0], n.Loops[1]
	if !offset.Stride(inner.Counter).Is(4) || !offset.Stride(outer.Counter).Equal(inner.Trips.Scaled(4)) {
		t.Errorf("the offset is %s, in rows of %s", offset, inner.Trips)
	}
}

func TestATriangleHasItsOwnExtent(t *testing.T) {
	n := mustLift(t, "%i.next",
		"%at = getelementptr i32, ptr %other, i64 %j\n%x = load i32, ptr %at\nstore i32 %x, ptr %here")
	if got := n.Loops[1].Trips.String(); got != "t1 + 1" {
		t.Errorf("the inner loop has %s trips", got)
	}
	if len(n.Separations) != 1 {
		t.Fatalf("there are %d separations", len(n.Separations))
	}
	if read := n.Separations[0][1]; !read.End.Minus(read.Start).Equal(n.Root.Trips.Scaled(4)) {
		t.Errorf("it reads from %s to %s", read.Start, read.End)
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct{ limit, body, want string }{
		"a packed triangle": {"%i.next", "store i32 0, ptr %p", "not affine"},
		"an index from data": {
			"%n", "%x = load i32, ptr %here\n%at = getelementptr i32, ptr %other, i32 %x\nstore i32 0, ptr %at",
			"not affine",
		},
		"a bound that it stores to": {"%limit", "%limit = load i64, ptr %m\nstore i32 0, ptr %here", "its own bounds"},
	} {
		if _, err := lift(t, c.limit, c.body); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
