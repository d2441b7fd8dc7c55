// Package cc stands in for a C or C++ compiler: clang's front end and linker, with weft between them.
//
// It does not read the command line. It asks clang, with -###, which commands it would run for it, and changes those
// that would generate code so that they print IR:
//
//	clang -cc1 -emit-obj -o a.o a.c    =>    clang -cc1 -emit-llvm -o - a.c | weft, which writes a.o
//	ld a.o -o program                        ld a.o -o program
//
// So every option, response file and default means what it means to clang.
package cc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// The releases of clang whose IR weft reads.
const oldestClang, newestClang = 14, 22

// FindClang returns the path of $WEFT_CLANG, or else of clang, which distributions also install as clang-22 and the like.
func FindClang() (string, error) {
	if chosen := os.Getenv("WEFT_CLANG"); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("WEFT_CLANG names no program: %w", err)
		}
		return path, nil
	}
	names := []string{"clang"}
	for release := newestClang; release >= oldestClang; release-- {
		names = append(names, fmt.Sprintf("clang-%d", release))
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("clang reads C and C++ for weft, and is not on the PATH: install it, " +
		"as with `apt install clang` or `dnf install clang`, or set WEFT_CLANG to its path")
}

// Plan is the work that a compiler's command line asks for.
type Plan struct {
	// Messages are for standard error, before the jobs run.
	Messages string
	Jobs     []Job
}

// ErrCommandLine means that clang has rejected the command line. The plan's Messages say why.
var ErrCommandLine = errors.New("clang rejects the command line")

// NewPlan returns the jobs for the arguments of clang. The files between the jobs will be in the folder scratch.
func NewPlan(ctx context.Context, clang string, args []string, scratch string) (Plan, error) {
	asItIs := Plan{Jobs: []Job{{Command: slices.Concat([]string{clang}, args)}}}
	if slices.Contains(args, "-###") {
		return asItIs, nil
	}
	listing, err := list(ctx, clang, args, scratch)
	if err != nil {
		return Plan{Messages: listing.diagnostics()}, err
	}
	warning := ""
	if listing.leavesCodeToLinker() {
		warning = "weft: warning: -flto is ignored: weft compiles each file by itself\n"
		listing, err = list(ctx, clang, withLastOption(args, "-fno-lto"), scratch)
		if err != nil {
			return Plan{Messages: listing.diagnostics()}, err
		}
	}
	if listing.leavesCodeToLinker() { // as through -Xclang
		return Plan{}, errors.New("-flto is not supported: LLVM would generate the code")
	}
	if !slices.ContainsFunc(listing.commands, generatesCode) {
		return asItIs, nil // it only links, preprocesses, assembles or answers a question
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-MJ") }) {
		return Plan{}, errors.New("-MJ is not supported: have the build system write the compilation database")
	}
	plan := Plan{Messages: warning + listing.diagnostics()}
	if listing.frontEndHas(func(arg string) bool { return arg == "-v" }) {
		plan.Messages = warning + listing.text // CMake finds the system's libraries in the linker's command
	}
	for _, command := range listing.commands {
		job, err := newJob(command)
		if err != nil {
			return Plan{}, err
		}
		plan.Jobs = append(plan.Jobs, job)
	}
	return plan, nil
}

// withLastOption adds an option that overrides all others. What follows "--" are files.
func withLastOption(args []string, option string) []string {
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	return slices.Concat(args[:end], []string{option}, args[end:])
}

// listing is what clang -### prints.
type listing struct {
	text     string
	commands [][]string
}

// A command is a line of words, each in quotes after a space. A word may hold line breaks.
var (
	commandLine = regexp.MustCompile(`(?ms)^(?: "(?:[^"\\]|\\.)*")+\r?$`)
	quotedWord  = regexp.MustCompile(`(?s)"((?:[^"\\]|\\.)*)"`)
	escaped     = regexp.MustCompile(`(?s)\\(.)`)
	diagnostic  = regexp.MustCompile(`(?m)^.*(?:error|warning|note): .*\n`)
)

func list(ctx context.Context, clang string, args []string, scratch string) (listing, error) {
	var printed bytes.Buffer
	ask := exec.CommandContext(ctx, clang, slices.Concat([]string{"-###"}, args)...)
	ask.Env, ask.Stderr = append(os.Environ(), "TMPDIR="+scratch), &printed
	err := ask.Run()
	l := parseListing(printed.String())
	// Older releases of clang exit with 0 after an error under -###.
	if errors.As(err, new(*exec.ExitError)) || strings.Contains(l.diagnostics(), "error: ") {
		return l, ErrCommandLine
	}
	return l, err
}

func parseListing(text string) listing {
	l := listing{text: text}
	for _, line := range commandLine.FindAllString(text, -1) {
		var command []string
		for _, word := range quotedWord.FindAllStringSubmatch(line, -1) {
			command = append(command, escaped.ReplaceAllString(word[1], "$1"))
		}
		l.commands = append(l.commands, command)
	}
	return l
}

// diagnostics returns the errors and warnings about the command line, without clang's account of itself.
func (l listing) diagnostics() string {
	return strings.Join(diagnostic.FindAllString(commandLine.ReplaceAllString(l.text, ""), -1), "")
}

// leavesCodeToLinker reports link-time optimization, under which LLVM would generate the code inside the linker.
func (l listing) leavesCodeToLinker() bool {
	return l.frontEndHas(func(arg string) bool { return arg == "-flto" || strings.HasPrefix(arg, "-flto=") })
}

func (l listing) frontEndHas(matches func(arg string) bool) bool {
	return slices.ContainsFunc(l.commands, func(command []string) bool {
		return isFrontEnd(command) && slices.ContainsFunc(command, matches)
	})
}
