// Package mca writes a CPU's table of timings, in the form that package cpumodel reads, from what llvm-mca
// says of sample instructions. Only generators use it.
package mca

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
	"github.com/weft/weft/internal/testing/oracle"
)

// Sample is one variant of a family of instructions, as assembly.
type Sample struct {
	Family  string
	Variant int
	Text    string
}

var (
	resourceLine = regexp.MustCompile(`(?m)^\[\d+\]\s+- (\w+):(\d+)(.*)$`)
	dispatchLine = regexp.MustCompile(`Dispatch Width:\s+(\d+)`)
	resourceUse  = regexp.MustCompile(`^(\w+)(?:\[(\d+)\])?$`)
	vendorPrefix = regexp.MustCompile(`^(SB|HW|SKX|SPR|ICX|Zn\d|N1Unit|V2Unit|CyUnit|A9Unit|A57Unit)`)
)

// machine is the execution units of a CPU, and the sets of them that llvm-mca has names for.
type machine struct {
	ports []string
	sets  map[string]mach.PortSet
}

// Table returns the table of a CPU. Of two samples of one variant the first counts. The flags go to llvm-mca.
func Table(samples []Sample, flags ...string) (string, error) {
	tool, err := oracle.FindLLVM("llvm-mca")
	if err != nil {
		return "", err
	}
	command := append([]string{tool, "-resource-pressure=false"}, flags...)
	summary, err := oracle.Output(samples[0].Text, append(command, "-iterations=1")...)
	if err != nil {
		return "", err
	}
	var input strings.Builder
	for _, s := range samples {
		input.WriteString(s.Text + "\n")
	}
	report, err := oracle.Output(input.String(), append(command, "-instruction-tables=full")...)
	if err != nil {
		return "", err
	}
	head, body, _ := strings.Cut(report, "Instructions:\n")
	lines, issue := strings.Split(strings.TrimSpace(body), "\n"), dispatchLine.FindStringSubmatch(summary)
	if len(lines) != len(samples) || issue == nil {
		return "", fmt.Errorf("llvm-mca reports on %d of %d instructions", len(lines), len(samples))
	}
	m := readMachine(head)
	classes := make([]string, len(lines))
	for i, line := range lines {
		classes[i] = m.class(strings.Fields(line))
	}
	return fmt.Sprintf("# Generated from llvm-mca %s by go generate. DO NOT EDIT.\nissue %s\nports %s\n%s",
		strings.Join(flags, " "), issue[1], strings.Join(m.ports, " "), compact(samples, classes)), nil
}

func readMachine(head string) machine {
	m := machine{sets: map[string]mach.PortSet{}}
	resources := resourceLine.FindAllStringSubmatch(head, -1)
	for _, r := range resources {
		if units, _ := strconv.Atoi(r[2]); strings.TrimSpace(r[3]) == "" {
			m.sets[r[1]] = (1<<units - 1) << len(m.ports)
			name := strings.Replace(vendorPrefix.ReplaceAllString(r[1], ""), "Port", "p", 1)
			m.ports = append(m.ports, slices.Repeat([]string{name}, units)...)
		}
	}
	for _, r := range resources {
		for member := range strings.SplitSeq(r[3], ",") {
			m.sets[r[1]] |= m.sets[strings.TrimSpace(member)]
		}
	}
	return m
}

// class spells the timing in one line of the report. llvm-mca charges a set of units with the work of every
// set within it, which is taken out again here.
func (m machine) class(fields []string) string {
	var uses []mach.PortUse
	for _, field := range fields[3:] {
		for item := range strings.SplitSeq(field, ",") {
			if use := resourceUse.FindStringSubmatch(item); use != nil && m.sets[use[1]] != 0 {
				cycles, _ := strconv.Atoi(cmp.Or(use[2], "1"))
				uses = append(uses, mach.PortUse{Ports: m.sets[use[1]], Cycles: float32(cycles)})
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b mach.PortUse) int { return a.Ports.Len() - b.Ports.Len() })
	for i := range uses {
		use := &uses[i]
		for _, inner := range uses[:i] {
			if inner.Ports&^use.Ports == 0 {
				use.Cycles = max(0, use.Cycles-inner.Cycles)
			}
		}
	}
	return fields[1] + " " + fields[0] + spell(uses)
}

func spell(uses []mach.PortUse) (text string) {
	for _, use := range uses {
		if use.Cycles > 0 {
			text += fmt.Sprintf(" %s:%v", letters(use.Ports), use.Cycles)
		}
	}
	return text
}

// Format returns the lines of a table whose timings come from elsewhere. There is one for each sample.
func Format(issueWidth int, ports []string, samples []Sample, timings []mach.Timing) string {
	classes := make([]string, len(timings))
	for i, t := range timings {
		classes[i] = fmt.Sprintf("%d %d%s", t.Latency, t.MicroOps, spell(t.Uses))
	}
	return fmt.Sprintf("issue %d\nports %s\n%s", issueWidth, strings.Join(ports, " "), compact(samples, classes))
}

func letters(ports mach.PortSet) (text string) {
	for i, letter := range cpumodel.PortLetters {
		if ports>>i&1 != 0 {
			text += string(letter)
		}
	}
	return text
}

// compact lists each distinct class once, and the families whose timings are equal on one line.
func compact(samples []Sample, classes []string) string {
	var out strings.Builder
	numbers, families := map[string]int{}, map[string]map[int]int{}
	for i, s := range samples {
		if families[s.Family] == nil {
			families[s.Family] = map[int]int{}
		}
		if families[s.Family][s.Variant] != 0 {
			continue
		}
		if numbers[classes[i]] == 0 {
			numbers[classes[i]] = len(numbers) + 1
			fmt.Fprintf(&out, "class %s\n", classes[i])
		}
		families[s.Family][s.Variant] = numbers[classes[i]]
	}
	alike := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(families)) {
		timings := ""
		for _, variant := range slices.Sorted(maps.Keys(families[name])) {
			timings += fmt.Sprintf(" %d=%d", variant, families[name][variant])
		}
		alike[timings] = append(alike[timings], name)
	}
	for _, timings := range slices.Sorted(maps.Keys(alike)) {
		fmt.Fprintf(&out, "family%s | %s\n", timings, strings.Join(alike[timings], " "))
	}
	return out.String()
}
