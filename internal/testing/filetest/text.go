package filetest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// textOf carries out a directive that gives text. It returns the text that patterns see, and the part that is shown.
func textOf(t *testing.T, path, source string, d *directive) (whole, shown string) {
	stages := strings.Split(" "+d.arguments, " | ")
	lines, err := linesOf(d.verb, strings.Fields(stages[0]), source)
	if err != nil {
		t.Fatalf("%s:%d: %v", path, d.line, err)
	}
	kept := lines
	for _, filter := range stages[1:] {
		kept, err = applyFilter(filter, kept)
		if err != nil {
			t.Fatalf("%s:%d: %v in\n%s", path, d.line, err, joinLines(lines))
		}
		if filter == "loop" {
			lines = kept
		}
	}
	return joinLines(lines), joinLines(kept)
}

func joinLines(lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

func splitLines(text string) []string { return strings.Split(strings.Trim(text, "\n"), "\n") }

func linesOf(verb string, flags []string, source string) ([]string, error) {
	switch verb {
	case "ir":
		hasPasses := slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-passes=") })
		if !hasPasses {
			flags = append(flags, "-O2")
		}
		out, _, err := weft(source, flags, "opt", "-S")
		return definitionsIn(splitLines(out)), err
	case "asm":
		out, _, err := weft(source, flags, "build", "-o", "-")
		return instructionsIn(splitLines(out)), err
	case "after":
		if len(flags) == 0 {
			return nil, errors.New("after needs the name of a step")
		}
		_, log, err := weft(source, flags[1:], "build", "-o", os.DevNull, "-print-after="+flags[0])
		return slices.DeleteFunc(splitLines(log), func(line string) bool { return strings.HasPrefix(line, "; after ") }), err
	case "explain", "cost":
		out, _, err := weft(source, flags, verb)
		return splitLines(out), err
	case "error":
		return refusalOf(source, flags)
	}
	return nil, fmt.Errorf("there is no directive %q", verb)
}

// weft runs the command on some IR.
func weft(source string, flags []string, command ...string) (stdout, stderr string, err error) {
	namesTarget := func(flag string) bool { return strings.HasPrefix(flag, "-mtriple=") }
	if !strings.Contains(source, "target triple") && !slices.ContainsFunc(flags, namesTarget) {
		command = append(command, "-mtriple=x86_64-linux-gnu")
	}
	if command[0] != "cost" { // which runs no pass
		command = append(command, "-verify-each")
	}
	var out, log bytes.Buffer
	cmd := exec.Command("weft", slices.Concat(command, flags, []string{"-"})...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(source), &out, &log
	err = cmd.Run()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, &log)
	}
	return out.String(), log.String(), err
}

func refusalOf(source string, flags []string) ([]string, error) {
	_, log, err := weft(source, flags, "build", "-o", os.DevNull)
	if err == nil {
		return nil, errors.New("weft accepts the file")
	}
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited || exit.ExitCode() != 1 || strings.Contains(log, "internal error") {
		return nil, err
	}
	return splitLines(log)[:1], nil
}

// definitionsIn returns the lines of a module's function definitions, but for the blank ones.
func definitionsIn(module []string) (lines []string) {
	inside := false
	for _, line := range module {
		inside = inside || strings.HasPrefix(line, "define ")
		if inside && line != "" {
			lines = append(lines, line)
		}
		inside = inside && line != "}"
	}
	return lines
}

// instructionsIn drops from assembly the assembler's directives, comments, and the labels of anything but code.
func instructionsIn(assembly []string) (lines []string) {
	var labels []string // those since the last instruction
	for _, line := range assembly {
		line = strings.Join(strings.Fields(line), " ")
		switch {
		case line == ".amdgpu_metadata": // the rest is YAML
			return lines
		case strings.HasSuffix(line, ":"):
			labels = append(labels, line)
		case dataDirective.MatchString(line):
			labels = nil
		case line == "" || strings.ContainsAny(line[:1], ".#;/{}()"):
		default:
			lines = append(append(lines, labels...), "  "+line)
			labels = nil
		}
	}
	return lines
}

// dataDirective matches a line after which earlier labels cannot name the next instruction.
var dataDirective = regexp.MustCompile(`^\.(byte|short|long|quad|[248]byte|word|ascii|asciz|zero|size|section|text)\b`)

func applyFilter(filter string, lines []string) ([]string, error) {
	switch name, argument, _ := strings.Cut(filter, " "); name {
	case "loop":
		return firstLoop(lines)
	case "quiet":
		return nil, nil
	case "grep":
		pattern, err := regexp.Compile(argument)
		if err != nil {
			return nil, err
		}
		lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !pattern.MatchString(line) })
		if len(lines) == 0 {
			return nil, fmt.Errorf("no line matches %s", argument)
		}
		return lines, nil
	}
	return nil, fmt.Errorf("there is no filter %q", filter)
}

// firstLoop returns the lines up to the first jump backward, from its target on.
func firstLoop(lines []string) ([]string, error) {
	labelAt := map[string]int{}
	for i, line := range lines {
		if label, isLabel := strings.CutSuffix(line, ":"); isLabel {
			labelAt[label] = i
			continue
		}
		lastOperand := strings.TrimSuffix(line[strings.LastIndexByte(line, ' ')+1:], ";")
		if start, isEarlier := labelAt[lastOperand]; isEarlier {
			return lines[start : i+1], nil
		}
	}
	return nil, errors.New("there is no loop")
}
