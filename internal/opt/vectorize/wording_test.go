package vectorize

import "testing"

func TestEveryReasonHasWords(t *testing.T) {
	for r := NoReason + 1; r < numReasons; r++ {
		if r.String() == "" {
			t.Errorf("reason %d has no words", r)
		}
	}
}
