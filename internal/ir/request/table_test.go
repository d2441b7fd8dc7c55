package request

import (
	"testing"

	"github.com/weft/weft/internal/ir"
)

// The parser leaves out the names that are always met, so no earlier rule may refuse one by a pattern.
func TestNamesThatAreAlwaysMetAreNeverRefused(t *testing.T) {
	for kind, byName := range standings() {
		for name, standing := range byName {
			r := ir.Request{Kind: ir.RequestKind(kind), Name: name}
			for machine := X86; machine&all != 0 && standing == AlwaysMet; machine <<= 1 {
				if ruleFor(r, machine).refuses(r, Output) {
					t.Errorf("%s is refused on machine %d, but the parser never lists it", describe(r), machine)
				}
			}
		}
	}
}
