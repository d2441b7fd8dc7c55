package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	prototype = regexp.MustCompile(`(?m)^(\w+) (\w+)\((.*)\) \{`)
	parameter = regexp.MustCompile(`^(?:const )?(\w+) (\w+)(\[(?:restrict )?(.*)\])?`)
	// The scalar arguments with a meaning. No element equals the key.
	arguments = map[string]string{"n": "n", "taps": "16", "key": "-1", "a": "0.5", "b": "0.5"}
	compilers = [...]string{"weft", "clang", "gcc"}
)

// loops returns the gain of each C loop over clang's, on long arrays.
func (b *bench) loops(dir string) (overClang []ratio) {
	var declarations, races strings.Builder
	var objects []string
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.c"))) {
		b.progress("compiling %s", filepath.Base(path))
		source := string(must(os.ReadFile(path)))
		kernels := prototype.FindAllStringSubmatch(source, -1)
		for _, k := range kernels {
			fmt.Fprintf(&declarations, "%s weft_%s(%s), clang_%[2]s(%[3]s), gcc_%[2]s(%[3]s);\n", k[1], k[2], k[3])
			fmt.Fprintf(&races, "  { %s }\n", statements("RACE", k[2], k[3]))
		}
		for _, compiler := range compilers {
			objects = append(objects, b.compile(compiler, path+"."+compiler, b.flagsFor(path, source, compiler)))
		}
	}
	driver := filepath.Join(dir, "driver")
	header := fmt.Appendf(nil, "%s\nstatic void race_all(long n) {\n%s}\n", &declarations, &races)
	check(os.WriteFile(driver+".h", header, 0o666))
	link(driver, objects)
	for _, n := range [...]int{short, long} {
		b.progress("timing C loops of %d elements", n)
		var overGCC []ratio
		overClang = nil
		for line := range strings.Lines(run(driver, strconv.Itoa(n))) {
			var name string
			var weft, clang, gcc float64
			must(fmt.Sscan(line, &name, &weft, &clang, &gcc))
			overClang, overGCC = append(overClang, ratio{name, clang / weft}), append(overGCC, ratio{name, gcc / weft})
		}
		fmt.Printf("%d C loops of %d elements: %.3g times as fast as clang -O3, %.3g as gcc -O3; the worst against clang:",
			len(overClang), n, geomean(overClang), geomean(overGCC))
		const listed = 4
		for _, worst := range slices.SortedFunc(slices.Values(overClang), byTimes)[:listed] {
			fmt.Printf(" %s %.2f", worst.name, worst.times)
		}
		fmt.Println()
	}
	return overClang
}

// flagsFor returns the arguments that compile a source, with a prefix on the name of each kernel.
func (b *bench) flagsFor(path, source, prefix string) []string {
	flags := []string{"-march=" + b.cpu, path}
	if strings.Contains(source, "// options: fast-math") {
		flags = append(flags, "-ffast-math")
	}
	for _, k := range prototype.FindAllStringSubmatch(source, -1) {
		flags = append(flags, fmt.Sprintf("-D%s=%s_%[1]s", k[2], prefix))
	}
	return flags
}

// link builds a driver. With -ffast-math it flushes subnormals, which the loops that work in place would end up with.
func link(driver string, objects []string) {
	command := []string{"gcc", "-O1", "-ffast-math", "-o", driver, "-x", "c", driver + ".c.txt", "-x", "none"}
	run(slices.Concat(command, objects, []string{"-lm"})...)
}

// scalarIR has clang write IR in which no loop is vectorized or unrolled.
func scalarIR(path string, flags []string) {
	command := []string{llvm("clang"), "-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"}
	run(slices.Concat(command, []string{"-S", "-emit-llvm", "-o", path}, flags)...)
}

func (b *bench) compile(compiler, stem string, flags []string) (object string) {
	switch object = stem + ".o"; compiler {
	case "weft":
		scalarIR(stem+".ll", flags)
		run(b.weft, "build", "-mcpu="+b.cpu, "-o", object, stem+".ll")
	case "clang":
		run(append([]string{llvm("clang"), "-O3", "-c", "-o", object}, flags...)...)
	default:
		run(append([]string{compiler, "-O3", "-c", "-o", object}, flags...)...)
	}
	return object
}

// statements returns a driver's code for a kernel: its arrays, and then a macro that times it.
func statements(macro, name, parameters string) string {
	var arrays, args []string
	for spelled := range strings.SplitSeq(parameters, ", ") {
		switch p := parameter.FindStringSubmatch(spelled); {
		case p[3] != "":
			arrays = append(arrays, fmt.Sprintf("ARRAY(%s, %s, %d);", p[1], p[2], len(arrays)))
			args = append(args, p[2])
		case arguments[p[2]] != "":
			args = append(args, arguments[p[2]])
		default:
			args = append(args, "3")
		}
	}
	return fmt.Sprintf("%s %s(%s, %s);", strings.Join(arrays, " "), macro, name, strings.Join(args, ", "))
}
