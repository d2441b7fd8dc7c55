package cpumodel

import (
	"testing"

	"github.com/weft/weft/internal/mach"
)

func TestLibraryCycles(t *testing.T) {
	measuredOn := &mach.Model{IssueWidth: int(zen5Library()["issue"][0])}
	for symbol, want := range map[string]float32{
		"expf": zen5Library()["expf"][0], "_ZGVbN2v_log": zen5Library()["log"][1], "_ZGVdN8vv_powf": zen5Library()["powf"][2],
		"_ZGVeN8v_sin": zen5Library()["sin"][3], "_ZGVsMxv_cosf": zen5Library()["cosf"][1],
		"armpl_vsinq_f32": zen5Library()["sinf"][1], "armpl_svtanh_f64_x": zen5Library()["tanh"][1],
		"_ZGVnN4vl4l4_sincosf": 1.5 * zen5Library()["sinf"][1],
	} {
		if got, known := LibraryCycles(symbol, measuredOn); !known || got != want || want == 0 {
			t.Errorf("%s takes %g cycles, want %g", symbol, got, want)
		}
	}
	for _, symbol := range [...]string{"", "#", "issue", "memcpy", "_ZGV", "_ZGVbN2v_mine", "armpl_"} {
		if _, known := LibraryCycles(symbol, measuredOn); known {
			t.Errorf("%q has a figure", symbol)
		}
	}
}
