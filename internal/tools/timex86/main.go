//go:build linux && amd64

// Command timex86 times this machine's CPU with code from weft's own encoder, and prints where weft's model of it
// differs. It needs AVX2, and a quiet machine for some tens of seconds.
//
//	go run ./internal/tools/timex86 instructions [FILE]   each variant of each instruction; FILE gets every figure
//	go run ./internal/tools/timex86 core                  issue, branches, stores and loads, and each cache
//	go run ./internal/tools/timex86 library               the math library, as a file of cpumodel/library
package main

import (
	"flag"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/x86"
)

var passes = flag.Int("passes", 5, "how many times to take each figure")

func main() {
	log.SetFlags(0)
	flag.Parse()
	runtime.LockOSThread()
	cpu, features, _ := x86.Arch{}.HostCPU()
	if !slices.Contains(features, "avx2") {
		log.Fatal("this CPU has no AVX2")
	}
	target, err := x86.Arch{}.Target(mach.Spec{CPU: cpu, Host: features})
	check(err)
	h := newHost(target.(*x86.Target))
	switch flag.Arg(0) {
	case "instructions":
		h.timeInstructions(flag.Arg(1))
	case "core":
		h.timeCore()
	case "library":
		h.timeLibrary()
	default:
		log.Fatal("usage: timex86 [-passes N] instructions [FILE] | core | library")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// describeCPU returns the name and the numbers that the CPU gives itself.
func describeCPU() string {
	info, err := os.ReadFile("/proc/cpuinfo")
	check(err)
	field := func(name string) string {
		return strings.TrimSpace(string(regexp.MustCompile(`(?m)^` + name + `\s*:(.*)|\z`).FindSubmatch(info)[1]))
	}
	return field("model name") + ", family " + field("cpu family") + " model " + field("model")
}
