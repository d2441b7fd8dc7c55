package fixed_test

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/testing/oracle"
)

type anonymous struct{}

func (anonymous) AppendRef(out []byte, _ mach.Ref) []byte { return append(out, 'f') }

func TestEncodingsAgreeWithLLVM(t *testing.T) {
	for _, c := range []struct {
		platform      oracle.Platform
		cpu, features string
	}{{oracle.AArch64, "neoverse-v2", "+all"}, {oracle.ARM, "cortex-a15", "+neon"}} {
		targets, err := target.Choice{Triple: c.platform.Triple, CPU: c.cpu}.Resolve("")
		if err != nil {
			t.Fatal(err)
		}
		machine := targets.Base.(fixed.Sampler)
		var lines []string
		var ours [][]byte
		for in := range machine.Samples() {
			if in.Ref.Kind == mach.NoRef {
				var code mach.Code
				machine.Encode(&code, in)
				lines, ours = append(lines, string(machine.Format(nil, in, anonymous{}))), append(ours, code.Bytes)
			}
		}
		flags := []string{"-triple=" + c.platform.Triple, "-mcpu=" + c.cpu, "-mattr=" + c.features}
		for i, theirs := range oracle.Encodings(t, lines, flags...) {
			if !bytes.Equal(theirs, ours[i]) {
				t.Errorf("%q is encoded as %08x, and by LLVM as %08x", lines[i], binary.LittleEndian.Uint32(ours[i]), binary.LittleEndian.Uint32(theirs))
			}
		}
		oracle.Run(t, machine.Object().Preamble+strings.Join(lines, "\n")+"\n", oracle.Tool(t, c.platform.Triple+"-as"), "-o", filepath.Join(t.TempDir(), "all.o"))
	}
}
