package vectorize

import "testing"

func TestEveryReasonAndRemedyHasWords(t *testing.T) {
	for r := NoReason + 1; r < numReasons; r++ {
		if r.String() == "" {
			t.Errorf("reason %d has no words", r)
		}
	}
	for r := NoRemedy + 1; r < numRemedies; r++ {
		if r.String() == "" {
			t.Errorf("remedy %d has no words", r)
		}
	}
}
