package gokernel_test

import (
	"os"
	"strings"
	"testing"
)

func TestTiledNestsAgreeWithGo(t *testing.T) {
	t.Parallel()
	dir := newModule(t, "1.25")
	if err := os.CopyFS(dir, os.DirFS("testdata/nests")); err != nil {
		t.Fatal(err)
	}
	report := generate(t, dir, false)
	// The outermost loop of each nest, and for slices of slices the one that runs along a row.
	for _, line := range []string{"6", "19", "37", "52", "69", "98", "108"} {
		if !strings.Contains(report, "nests.go:"+line+": the nest is tiled") {
			t.Errorf("the nest at line %s is not tiled:\n%s", line, report)
		}
	}
	runAtEachTier(t, dir, "")
}
