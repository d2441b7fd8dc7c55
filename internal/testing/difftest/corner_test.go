package difftest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/testing/irgen"
)

// TestCorners runs written programs, for cases that random ones seldom reach. Each is a function @f that reads its
// first buffer and writes its second.
func TestCorners(t *testing.T) {
	const bufferSize = 256
	files, err := filepath.Glob("testdata/*.ll")
	if err != nil || len(files) == 0 {
		t.Fatal("no programs: ", err)
	}
	onEachMachine(t, func(seed uint64, opts compile.Options) (cases []Case) {
		if seed != *firstSeed {
			return nil
		}
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				panic(err)
			}
			m, err := text.Parse(file, string(source), text.Options{})
			if err != nil {
				panic(err)
			}
			p := &irgen.Program{Module: m, Func: m.Lookup("f").Func, In: make([]byte, bufferSize), Out: make([]byte, bufferSize)}
			_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(p.In)
			cases = append(cases, Case{file + "-O2", p, opts}, Case{file + "-O0", p, compile.Options{Target: opts.Target}})
		}
		return cases
	})
}
