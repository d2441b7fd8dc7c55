package dwarf_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/testing/oracle"
)

var platforms = []oracle.Platform{oracle.X86, oracle.AArch64, oracle.ARM}

// front returns what clang makes of a file in testdata, with debug information.
func front(t *testing.T, p oracle.Platform, file, level string) string {
	t.Helper()
	command := []string{oracle.LLVM(t, "clang"), "--target=" + p.Triple, level, "-g", "-fstandalone-debug", "-fPIE", "-w"}
	if p == oracle.ARM {
		command = append(command, "-mfpu=neon", "-fno-exceptions")
	}
	command = append(command, "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops")
	return oracle.Run(t, "", append(command, "-S", "-emit-llvm", "-o-", filepath.Join("testdata", file))...)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func optionsFor(level string) compile.Options {
	if level == "-O0" {
		return compile.Options{}
	}
	return compile.Optimized()
}

// build compiles IR, and returns the path of the object or the assembly.
func build(t *testing.T, source string, form compile.Form, opts compile.Options) string {
	t.Helper()
	m, err := compile.Parse("test.ll", source, opts)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := compile.Write(&out, m, form, opts); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "code"+compile.Extension(m, form, opts))
	if err := os.WriteFile(path, out.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// codeOf returns the bytes of an object's executable sections.
func codeOf(t *testing.T, path string) (code []byte) {
	t.Helper()
	file, err := elf.NewFile(strings.NewReader(read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range file.Sections {
		if data, _ := s.Data(); s.Flags&elf.SHF_EXECINSTR != 0 {
			code = append(code, data...)
		}
	}
	return code
}

// framesOf returns what addr2line says of each byte of an object's .text.
func framesOf(t *testing.T, addr2line, object string, size int) string {
	var addresses strings.Builder
	for at := range size {
		fmt.Fprintf(&addresses, "%#x\n", at)
	}
	return oracle.Run(t, addresses.String(), addr2line, "-fips", "-e", object)
}

func TestObjectsAndAssemblyAreValidAndAgree(t *testing.T) {
	for _, p := range platforms {
		for file, level := range map[string]string{"kinds.c": "-O0", "values.c": "-O2", "classes.cpp": "-O2"} {
			t.Run(p.Triple+"/"+file, func(t *testing.T) {
				t.Parallel()
				source := front(t, p, file, level)
				object := build(t, source, compile.Object, optionsFor(level))
				assembly := build(t, source, compile.Assembly, optionsFor(level))
				byGNU, byLLVM := assembly+".gnu.o", assembly+".llvm.o"
				oracle.Run(t, "", p.GCC(t), "-c", assembly, "-o", byGNU)
				oracle.Run(t, "", oracle.LLVM(t, "llvm-mc"), "-triple="+p.Triple, "-filetype=obj", assembly, "-o", byLLVM)
				oracle.Run(t, "", oracle.LLVM(t, "llvm-dwarfdump"), "--verify", object, byGNU, byLLVM)

				// An assembler may choose other encodings on x86, so there the addresses differ.
				if p != oracle.X86 && file == "values.c" {
					tool, size := oracle.LLVM(t, "llvm-addr2line"), len(codeOf(t, object))
					own, assembled := framesOf(t, tool, object, size), framesOf(t, tool, byLLVM, size)
					if own != assembled {
						t.Errorf("the object has\n%s\nand the assembly\n%s", own, assembled)
					}
				}

				withoutUnit := strings.Replace(source, "!llvm.dbg.cu =", "!unused =", 1)
				plain := build(t, withoutUnit, compile.Object, optionsFor(level))
				if strings.Contains(read(t, plain), ".debug_") || !bytes.Equal(codeOf(t, object), codeOf(t, plain)) {
					t.Error("debug information changes the code, or is there without a unit")
				}
			})
		}
	}
}

func TestFramesThatWeftInlines(t *testing.T) {
	object := build(t, read(t, "testdata/calls.ir"), compile.Object, compile.Optimized())
	frames := framesOf(t, oracle.Tool(t, "addr2line"), object, len(codeOf(t, object)))
	for _, line := range []int{9, 10} {
		want := "leaf at calls.c:3\n (inlined by) middle at calls.c:6\n" +
			fmt.Sprintf(" (inlined by) outer at calls.c:%d\n", line)
		if !strings.Contains(frames, want) {
			t.Errorf("no instruction is in\n%sbut only in\n%s", want, frames)
		}
	}
	dump := oracle.LLVM(t, "llvm-dwarfdump")
	oracle.Run(t, "", dump, "--verify", object)
	entries := oracle.Run(t, "", dump, "--debug-info", "--name=n", "--name=kept", "--name=count", object)
	_, entries, _ = strings.Cut(entries, `("count")`) // the callees' own code comes first
	places := regexp.MustCompile(`DW_OP_\w+( RDI| 0x4 0x07)?`).FindAllString(entries, -1)
	// count is assigned to before it leaves its register.
	// The first call's n is a constant, and the second's is computed.
	want := []string{"DW_OP_regx RDI", "DW_OP_implicit_value 0x4 0x07", "DW_OP_fbreg", "DW_OP_fbreg"}
	if !slices.Equal(places, want) {
		t.Errorf("the variables are at %q:\n%s", places, entries)
	}
}

func TestVectorCodeKeepsItsLines(t *testing.T) {
	opts := compile.Optimized()
	opts.Target.CPU = "haswell"
	assembly := read(t, build(t, front(t, oracle.X86, "values.c", "-O2"), compile.Assembly, opts))
	before, _, _ := strings.Cut(read(t, "testdata/values.c"), "numbers[i] +=")
	locatedStore := regexp.MustCompile(`\.loc\t1 (\d+) .*\n(?:\t[^.].*\n|\..*\n)*?\tvmovups\t%ymm\d+, .*\(`)
	stores := locatedStore.FindAllStringSubmatch(assembly, -1)
	if len(stores) == 0 {
		t.Fatalf("no vector is stored:\n%s", assembly)
	}
	for _, store := range stores {
		if want := fmt.Sprint(strings.Count(before, "\n") + 1); store[1] != want {
			t.Errorf("this is not on line %s:\n%s", want, store[0])
		}
	}
}

// Whatever a field of the metadata is changed to, weft compiles the file or says why not.
func TestDamagedMetadataIsNoInternalError(t *testing.T) {
	source := read(t, "testdata/shapes.ir")
	references := regexp.MustCompile(`!\d+[,)}]`).FindAllStringIndex(source, -1)
	for i, at := range references {
		other := references[(i*37+11)%len(references)]
		for _, with := range []string{source[other[0] : other[1]-1], "null"} {
			damaged := source[:at[0]] + with + source[at[1]-1:]
			m, err := compile.Parse("test.ll", damaged, compile.Options{})
			if err == nil {
				err = compile.Write(new(bytes.Buffer), m, compile.Object, compile.Optimized())
			}
			if err != nil && !strings.HasPrefix(err.Error(), "test.ll:") {
				t.Errorf("with %s at byte %d: %v", with, at[0], err)
			}
		}
	}
}
