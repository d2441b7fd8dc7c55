package gputest_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testing/gputest"
	"github.com/weft/weft/internal/testing/gputest/gcn"
	"github.com/weft/weft/internal/testing/gputest/ptx"
	"github.com/weft/weft/internal/testing/oracle"
)

// passedTypes have no padding, so that each byte of one comes back. The number is their size.
var passedTypes = map[string]int{
	"i8": 1, "i8 signext": 1, "i16 zeroext": 2, "i32": 4, "i64": 8, "i128": 16, "half": 2, "float": 4, "double": 8, "ptr": 8,
	"<2 x i8>": 2, "<4 x i8>": 4, "<2 x half>": 4, "<3 x float>": 12, "<4 x i16>": 8, "<2 x double>": 16, "<8 x i32>": 32,
	"{ i32, i16, i8, i8, double }": 16, "[3 x i16]": 6, "{ <2 x float>, [2 x i32] }": 16, "<{ i8, i32, i16 }>": 7,
}

// TestPTXCallsMatchLLC links a caller and a callee of different compilers.
func TestPTXCallsMatchLLC(t *testing.T) {
	for spelled, size := range passedTypes {
		name, attribute := spelled, ""
		if strings.HasSuffix(spelled, "ext") {
			name, attribute, _ = strings.Cut(spelled, " ")
		}
		heading := fmt.Sprintf("%s %s @second(%[2]s %[1]s %%a, i1 zeroext %%flag, ptr byval(%[2]s) align 4 %%b)", attribute, name)
		callee := fmt.Sprintf("define %s {\n%%copy = load %s, ptr %%b, align 4\nstore i8 0, ptr %%b\n%%r = select i1 %%flag, %[2]s %%copy, %[2]s %%a\nret %[2]s %%r\n}", heading, name)
		caller := fmt.Sprintf(`declare %s
%s @kernel(%s %%a, ptr %%b, ptr %%out) {
  %%thread = %s
  %%flag = trunc i32 %%thread to i1
  %%r = call %[5]s %[3]s @second(%[3]s %[5]s %%a, i1 zeroext %%flag, ptr byval(%[3]s) align 4 %%b)
  %%own = getelementptr [32 x i8], ptr %%out, i32 %%thread
  store %[3]s %%r, ptr %%own
  ret void
}`, heading, sm70.kernel(), name, sm70.thread(), attribute)
		ours, theirs := [2]string{sm70.compile(t, caller, true), sm70.compile(t, callee, true)}, [2]string{sm70.llc(t, caller), sm70.llc(t, callee)}
		sm70.assemble(t, ours[0])
		sm70.assemble(t, ours[1])
		declared := regexp.MustCompile(`\.param (\.align \d+ )?\.[a-z]\d+ (?:\.ptr .*?1 )?(\w+_(?:param_\d|retval0)(?:\[\d+\])?)`)
		for i := range ours {
			got, want := declared.FindAllString(ours[i], -1), declared.FindAllString(strings.ReplaceAll(theirs[i], ".ptr .align 1 ", ""), -1)
			if !slices.Equal(got, want) || len(got) < 4 {
				t.Errorf("%s is declared as %q, and by llc as %q", spelled, got, want)
			}
		}
		for _, modules := range [][]string{{ours[0], theirs[1]}, {theirs[0], ours[1]}} {
			room := map[int]int{12: 16}[size]
			a, b := buffer(max(size, room), func(i int) uint8 { return uint8(0x81 + i) }), buffer(32, func(i int) uint8 { return uint8(0x11 + i) })
			out := buffer(64, func(int) uint8 { return 0 })
			err := ptx.Run(gputest.Launch{Kernel: "kernel", Block: gputest.Size{2}, Args: []gputest.Arg{{Bytes: a.Bytes}, b, out}}, modules...)
			if err != nil || !slices.Equal(out.Bytes[:size], a.Bytes[:size]) || !slices.Equal(out.Bytes[32:][:size], b.Bytes[:size]) || b.Bytes[0] != 0x11 {
				t.Errorf("%s comes back as %x: %v", spelled, out.Bytes, err)
			}
		}
	}
}

// TestStructArguments passes a kernel an aggregate in each way that front ends do.
func TestStructArguments(t *testing.T) {
	const t3 = "{ i64, [3 x i16], i8, i8 }"
	on(t, []device{sm90, gfx900, hardware}, func(t *testing.T, d device) {
		space, passing := "", "byval"
		if !d.isNVIDIA() {
			space, passing = " addrspace(4)", "byref"
		}
		source := fmt.Sprintf(`%s @kernel(ptr%s %s(%s) align 8 %%a, %[4]s %%b, <4 x i8> %%c, i1 %%d, ptr %%out) {
  %%thread = %[5]s
  %%place = getelementptr %[4]s, ptr%[2]s %%a, i32 0, i32 1, i32 %%thread
  %%x = load i16, ptr%[2]s %%place
  %%y = extractvalue %[4]s %%b, 3
  %%z = extractelement <4 x i8> %%c, i32 %%thread
  %%byte = select i1 %%d, i8 %%y, i8 0
  %%sum = add i8 %%byte, %%z
  %%own = getelementptr { i16, i8 }, ptr %%out, i32 %%thread
  store i16 %%x, ptr %%own
  %%after = getelementptr i16, ptr %%own, i32 1
  store i8 %%sum, ptr %%after
  ret void
}`, d.kernel(), space, passing, t3, d.thread())
		counting := func(n int, from uint8) gputest.Arg {
			return gputest.Arg{Bytes: buffer(n, func(i int) uint8 { return from + uint8(i) }).Bytes}
		}
		out := buffer(12, func(int) uint8 { return 0 })
		err := d.load(t, d.compile(t, source, true))(gputest.Launch{Kernel: "kernel", Block: gputest.Size{3}, Args: []gputest.Arg{counting(16, 0), counting(16, 100), counting(4, 1), counting(1, 1), out}})
		if want := []byte{8, 9, 116, 0, 10, 11, 117, 0, 12, 13, 118, 0}; err != nil || !slices.Equal(out.Bytes, want) {
			t.Errorf("got %v, want %v: %v", out.Bytes, want, err)
		}
	})
}

// launchData returns the lines of metadata by which the run time launches each kernel. Counts of registers, private
// memory, names and hints are each compiler's own.
func launchData(t *testing.T, code *gcn.Code) []string {
	own := regexp.MustCompile(`\.(.gpr_\w*count|private_segment_fixed_size|actual_access|language\w*|name: +[a-z]$)|^\s+- +\d+$|amdhsa.version`)
	notes := oracle.Run(t, "", oracle.LLVM(t, "llvm-readelf"), "--notes", code.Path)
	var lines []string
	for line := range strings.Lines(notes[strings.Index(notes, "amdhsa.kernels"):]) {
		if !own.MatchString(strings.TrimRight(line, "\n")) {
			lines = append(lines, strings.Join(strings.Fields(strings.TrimLeft(line, " -")), " "))
		}
	}
	return lines
}

func TestDescriptorsMatchLLC(t *testing.T) {
	const unusual = `
@dynamic = external addrspace(3) global [0 x double]
@fixed = internal addrspace(3) global [3 x i8] poison
define amdgpu_kernel void @"true"(i8 %a, <3 x i32> %b, ptr addrspace(3) align 4 %c, ptr addrspace(4) byref([5 x i16]) %d, ptr addrspace(1) %e) #0 {
  store volatile i8 %a, ptr addrspace(3) @fixed
  store volatile i8 %a, ptr addrspace(3) @dynamic
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,256" "uniform-work-group-size"="true" }`
	on(t, []device{gfx900, gfx90a, gfx942}, func(t *testing.T, d device) {
		for _, source := range []string{d.clang(t, "kernels.c", "-O2"), unusual} {
			ours, theirs := gcn.Link(t, d.cpu, d.compile(t, source, true)), gcn.Link(t, d.cpu, d.llc(t, source))
			if got, want := launchData(t, ours), launchData(t, theirs); !slices.Equal(got, want) {
				t.Errorf("the metadata is\n%s\nand llc's\n%s", strings.Join(got, "; "), strings.Join(want, "; "))
			}
			for _, kernel := range regexp.MustCompile(`amdgpu_kernel void @"?(\w+)`).FindAllStringSubmatch(source, -1) {
				// The sizes of the three memories, and the modes of floating point.
				for offset, mask := range map[int]uint64{0: 1<<32 - 1, 4: 1<<32 - 1, 8: 1<<32 - 1, 48: 0xFFFFF000} {
					got, want := gputest.Get(ours.Descriptor(kernel[1])[offset:][:4])&mask, gputest.Get(theirs.Descriptor(kernel[1])[offset:][:4])&mask
					if got != want {
						t.Errorf("the descriptor of %s has %#x at %d, and llc's %#x", kernel[1], got, offset, want)
					}
				}
			}
		}
	})
}
