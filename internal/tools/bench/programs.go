package main

import (
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// cpuTime returns the least that a command takes, over all its threads.
func cpuTime(command ...string) float64 {
	const runs = 5
	least := time.Duration(math.MaxInt64)
	for range runs {
		process := exec.Command(command[0], command[1:]...)
		process.Stderr = os.Stderr
		check(process.Run())
		least = min(least, process.ProcessState.UserTime()+process.ProcessState.SystemTime())
	}
	return least.Seconds()
}

// codeBytes returns the size of an object's code.
func codeBytes(object string) (bytes float64) {
	file := must(elf.Open(object))
	defer func() { check(file.Close()) }()
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			bytes += float64(section.Size)
		}
	}
	return bytes
}

// libraries compiles real libraries with llc and with weft, and compares the time and the size of the code.
func (b *bench) libraries() {
	speeds := map[string][]ratio{}
	var scalarSizes, vectorSizes []ratio
	for _, library := range [...]string{"stb_image", "stb_image_write", "stb_truetype"} {
		b.progress("compiling %s", library)
		stem := filepath.Join(b.scratch, library)
		source := fmt.Appendf(nil, "#define %s_IMPLEMENTATION\n#include <stb/%s.h>\n", strings.ToUpper(library), library)
		check(os.WriteFile(stem+".c", source, 0o666))
		scalarIR(stem+".ll", []string{"--target=x86_64-linux-gnu", "-march=haswell", "-DSTBI_NO_SIMD", stem + ".c"})
		theirs, ours := stem+".llc.o", stem+".weft.o"
		for _, level := range [...]string{"-O0", "-O2"} {
			llc := cpuTime(llvm("llc"), level, "-relocation-model=pic", "-filetype=obj", "-o", theirs, stem+".ll")
			weft := cpuTime(b.weft, "build", level, "-o", ours, stem+".ll")
			speeds[level] = append(speeds[level], ratio{library, llc / weft})
		}
		vectorSizes = append(vectorSizes, ratio{library, codeBytes(ours) / codeBytes(theirs)})
		run(b.weft, "build", "-force-vector-width=1", "-o", ours, stem+".ll")
		scalarSizes = append(scalarSizes, ratio{library, codeBytes(ours) / codeBytes(theirs)})
	}
	fmt.Printf("%d libraries compile %.3g times as fast as by llc -O2, and at -O0 %.3g times\n",
		len(speeds["-O2"]), geomean(speeds["-O2"]), geomean(speeds["-O0"]))
	fmt.Printf("their code has %.3g times the size of llc's, and without vectors %.3g times\n",
		geomean(vectorSizes), geomean(scalarSizes))
}

// program races a whole program as clang and as weft cc build it.
func (b *bench) program() {
	b.progress("timing a whole program")
	source := filepath.Join(b.unpack("program"), "images.c")
	theirs, ours := source+".clang", source+".weft"
	flags := []string{"-O3", "-march=" + b.cpu, "-ffp-contract=off", source, "-lm", "-o"}
	check(os.Setenv("WEFT_CLANG", llvm("clang")))
	run(slices.Concat([]string{llvm("clang")}, flags, []string{theirs})...)
	run(slices.Concat([]string{b.weft, "cc"}, flags, []string{ours})...)
	if run(ours) != run(theirs) {
		check(errors.New("the program prints another checksum with weft than with clang"))
	}
	fmt.Printf("a program that encodes and decodes images runs %.3g times as fast as by clang -O3\n",
		cpuTime(theirs)/cpuTime(ours))
}
