package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// cpuTime returns the least that a command takes, over all its threads.
func cpuTime(command ...string) float64 {
	const runs = 3
	least := time.Duration(math.MaxInt64)
	for range runs {
		process := exec.Command(command[0], command[1:]...)
		process.Stderr = os.Stderr
		check(process.Run())
		least = min(least, process.ProcessState.UserTime()+process.ProcessState.SystemTime())
	}
	return least.Seconds()
}

func (b *bench) compileTime() {
	gains := map[string][]ratio{}
	for _, library := range [...]string{"stb_image", "stb_image_write", "stb_truetype"} {
		b.progress("compiling %s", library)
		stem := filepath.Join(b.scratch, library)
		check(os.WriteFile(stem+".c", fmt.Appendf(nil, "#define %s_IMPLEMENTATION\n#include <stb/%s.h>\n", strings.ToUpper(library), library), 0o666))
		run(llvm("clang"), "--target=x86_64-linux-gnu", "-march=haswell", "-DSTBI_NO_SIMD", "-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops",
			"-S", "-emit-llvm", "-o", stem+".ll", stem+".c")
		for _, level := range [...]string{"-O2", "-O0"} {
			theirs := cpuTime(llvm("llc"), level, "-relocation-model=pic", "-filetype=obj", "-o", stem+".o", stem+".ll")
			gains[level] = append(gains[level], ratio{library, theirs / cpuTime(b.weft, "build", level, "-o", stem+".o", stem+".ll")})
		}
	}
	fmt.Printf("%d libraries compile %.3g times as fast as by llc -O2, and at -O0 %.3g times\n", len(gains["-O2"]), geomean(gains["-O2"]), geomean(gains["-O0"]))
}
