package difftest

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/testing/oracle"
)

// FromC has clang turn a C program into IR for a platform.
func FromC(t *testing.T, platform oracle.Platform, source string, flags ...string) string {
	t.Helper()
	if platform.Triple == oracle.ARM.Triple {
		flags = append(flags, "-mfpu=neon")
	}
	return oracle.Run(t, source, append([]string{oracle.LLVM(t, "clang"), "--target=" + platform.Triple, "-w", "-S", "-emit-llvm", "-xc", "-", "-o", "-"}, flags...)...)
}

// Object compiles IR, and returns the path of its object.
func Object(t *testing.T, source string, opts compile.Options) string {
	t.Helper()
	var out bytes.Buffer
	m, err := compile.Parse("test.ll", source, opts)
	if err == nil {
		err = compile.Write(&out, m, compile.Object, opts)
	}
	if err != nil {
		t.Fatal(err)
	}
	return save(t, filepath.Join(t.TempDir(), "weft.o"), out.Bytes())
}

// Source returns the path of a file with some C.
func Source(t *testing.T, source string) string {
	return save(t, filepath.Join(t.TempDir(), "source.c"), []byte(source))
}
