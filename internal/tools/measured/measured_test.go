package measured

import (
	"maps"
	"testing"
)

func TestRoundTrip(t *testing.T) {
	product := Figures{Latency: 3, Throughput: 0.5, Ops: 1, Rival: Multiply}
	all := map[Key]Figures{
		{"mulps.59", 16}: product, {"mulpd.2059", 16}: product,
		{"add.3", 9}: {Latency: Unknown, Throughput: 0.25, Ops: Unknown},
	}
	const want = "9=-,0.25,-,- | add.3\n16=3,0.5,1,mul | mulpd.2059 mulps.59\n"
	if got := Format(all); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got, err := Parse("# a comment\n" + want); err != nil || !maps.Equal(got, all) {
		t.Errorf("got %v and %v, want %v", got, err, all)
	}
	if _, err := Parse("16=3 | mulps.59\n"); err == nil {
		t.Error("took a variant with one figure")
	}
}
