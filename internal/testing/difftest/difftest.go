// Package difftest checks compiled programs against the reference interpreter. The code runs in a child process,
// natively or under an emulator, with unmapped pages beside its data.
package difftest

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/testing/irgen"
	"github.com/weft/weft/internal/testing/oracle"
)

//go:embed driver.c.txt
var driver string

// Case is a program and the way to compile it.
type Case struct {
	Name string
	*irgen.Program
	Options compile.Options
}

// maxReports bounds the failures that one run describes.
const maxReports = 12

// Run compiles and runs the cases, and fails the test for each whose output the interpreter does not allow.
// With $WEFT_KEEP set, it leaves the IR of those in that folder.
func Run(t *testing.T, platform oracle.Platform, cases []Case) {
	t.Helper()
	platform.GCC(t)
	dir, failures := t.TempDir(), 0
	fail := func(c Case, err error) {
		if failures++; failures <= maxReports {
			t.Errorf("%s: %v", c.Name, err)
			keep(t, c)
		}
	}
	var compiled []Case
	var files []string
	var input []byte
	declarations, table := "", ""
	for i, c := range cases {
		name := fmt.Sprint("program", i)
		code, err := objectOf(c, name)
		if err != nil {
			fail(c, err)
			continue
		}
		compiled, files = append(compiled, c), append(files, save(t, filepath.Join(dir, name+".o"), code))
		declarations, table = declarations+"void "+name+"(void *, void *);\n", table+name+", "
		for _, n := range []int{len(c.In), len(c.Out), c.Align} {
			input = binary.LittleEndian.AppendUint32(input, uint32(n))
		}
		input = append(append(input, c.In...), c.Out...)
	}
	source := driver + declarations + "void (*const programs[])(void *, void *) = {" + table + "0};\n"
	program := platform.Link(t, append(files, save(t, filepath.Join(dir, "driver.c"), []byte(source)))...)
	lines := strings.Split(oracle.Run(t, string(input), platform.Command(t, program)...), "\n")
	for i, c := range compiled {
		if err := check(c, lines[2*i:2*i+2]); err != nil {
			fail(c, err)
		}
	}
	if failures > 0 {
		t.Errorf("%d of %d cases failed", failures, len(cases))
	}
}

func save(t *testing.T, path string, data []byte) string {
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func keep(t *testing.T, c Case) {
	if dir := os.Getenv("WEFT_KEEP"); dir != "" {
		save(t, filepath.Join(dir, strings.ReplaceAll(t.Name()+"-"+c.Name, "/", "-")+".ll"), []byte(c.Text()))
	}
}

func objectOf(c Case, name string) ([]byte, error) {
	g := c.Func.Global
	defer func(old string) { g.Name = old }(g.Name)
	g.Name = name
	c.Options.Trace = &compile.Trace{Verify: true}
	m, err := c.For(c.Options.Target.Layout(""))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = compile.Write(&out, m, compile.Object, c.Options)
	if bug, ok := errors.AsType[*compile.Bug](err); ok {
		return nil, fmt.Errorf("%w\n%s", err, bug.Stack)
	}
	return out.Bytes(), err
}

func check(c Case, runs []string) error {
	want := c.Reference()
	if want.Err != nil {
		return fmt.Errorf("the interpreter gives no reference: %w", want.Err)
	} else if want.Guessed {
		return errors.New("the program has more than one right outcome")
	}
	for _, line := range runs {
		got, err := hex.DecodeString(line)
		if err != nil {
			return errors.New(line)
		}
		err = want.Buffers[1].Allows(got)
		if mismatch, ok := errors.AsType[*interp.Mismatch](err); ok {
			r := c.ResultAt(mismatch.Offset)
			return fmt.Errorf("%w, in the result at %d of %s on %s", err, r.Offset, r.Op, r.Type)
		} else if err != nil {
			return err
		}
	}
	return nil
}
