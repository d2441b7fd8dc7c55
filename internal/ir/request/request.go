// Package request decides what becomes of a module's attributes, features, conventions, flags and metadata.
//
// The table in table.go says of each, for each machine, that weft honours it, or that it is harmless to drop because
// it is a hint or a fact that only permits optimization. Whatever the table lacks is refused by name, so that a
// protection or an ABI which weft has never heard of is not lost in silence.
//
// The parser lists what a module states in ir.Module.Requests, and Check judges the list once the target is known.
package request

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
)

// Machines is a set of architectures.
type Machines uint8

// The architectures.
const (
	X86 Machines = 1 << iota
	AArch64
	ARMv7
	NVPTX
	AMDGCN

	cpus = X86 | AArch64 | ARMv7
	gpus = NVPTX | AMDGCN
	all  = cpus | gpus
)

// Purpose is what a module is compiled for.
type Purpose uint8

// The purposes.
const (
	// Output is code or IR that may run, so every request must be met.
	Output Purpose = iota
	// Report is costs or an explanation. Only a request that is known to change a function's instructions matters.
	Report
)

// Target is what a module is checked against.
type Target struct {
	Machine Machines
	Name    string
	// Features are the user's own, such as "+neon", which override those of the functions.
	Features string
}

// Check returns an error for the first request in the source that the target cannot meet.
func Check(m *ir.Module, target Target, purpose Purpose) error {
	var first ir.Request
	var cause string
	for _, stated := range m.Requests {
		if first.Name != "" && first.Pos <= stated.Pos {
			continue
		}
		for _, r := range itemsOf(stated, target) {
			if found := ruleFor(r, target.Machine); found.refuses(r, purpose) {
				first, cause = r, found.cause
				break
			}
		}
	}
	if first.Pos == 0 {
		return nil
	}
	if cause != "" {
		cause = "; " + cause
	}
	return m.Source.Errorf(first.Pos, "%s is not supported on %s%s", describe(first), target.Name, cause)
}

// itemsOf takes a list of target features apart. Of those with one name, the last counts.
func itemsOf(r ir.Request, target Target) []ir.Request {
	if r.Kind != ir.StringAttribute || r.Name != "target-features" {
		return []ir.Request{r}
	}
	seen := map[string]bool{}
	for item := range strings.SplitSeq(target.Features, ",") {
		seen[strings.TrimLeft(item, "+-")] = true
	}
	var items []ir.Request
	for _, item := range slices.Backward(strings.Split(r.Value, ",")) {
		name := strings.TrimLeft(item, "+-")
		if name == "" || seen[name] {
			continue
		}
		seen[name] = true
		if item == name {
			item = "+" + name
		}
		items = append(items, ir.Request{Kind: ir.TargetFeature, Name: item, AtCall: r.AtCall, Pos: r.Pos})
	}
	slices.Reverse(items)
	return items
}

// ruleFor returns the first rule that covers a request. If there is none, it returns one that refuses.
func ruleFor(r ir.Request, machine Machines) rule {
	for _, candidate := range table[r.Kind] {
		if candidate.machines&machine != 0 && candidate.covers(r) {
			return candidate
		}
	}
	return rule{verdict: isRefused, bindsCallers: true}
}

var kindNames = [ir.NumRequestKinds]string{
	ir.KeywordAttribute: "attribute", ir.StringAttribute: "attribute", ir.ParameterAttribute: "attribute",
	ir.CallingConvention: "calling convention", ir.TargetFeature: "target feature", ir.ModuleFlag: "module flag",
	ir.GlobalMetadata: "metadata", ir.InstructionMetadata: "metadata", ir.NamedMetadata: "metadata",
	ir.Annotation: "annotation", ir.SpecialVariable: "variable",
}

func describe(r ir.Request) string {
	if r.Value == "" {
		return fmt.Sprintf("the %s %.120q", kindNames[r.Kind], r.Name)
	}
	return fmt.Sprintf("the %s %.120q=%.120q", kindNames[r.Kind], r.Name, r.Value)
}

// Standing is what the table says of a name, whatever its value and the machine.
type Standing uint8

// The standings.
const (
	Unlisted  Standing = iota
	Depends            // Check must see it
	AlwaysMet          // it need not be listed in ir.Module.Requests
)

// StandingOf looks a name up. It is quick, and knows only the names that the table spells out in full.
func StandingOf(kind ir.RequestKind, name string) Standing { return standings()[kind][name] }

var standings = sync.OnceValue(func() (byKind [ir.NumRequestKinds]map[string]Standing) {
	for kind, rules := range table {
		byKind[kind] = map[string]Standing{}
		for _, r := range slices.Backward(rules) { // so that the first rule for a name decides
			standing := Depends
			if r.verdict != isRefused && r.machines == all && r.accepts == nil {
				standing = AlwaysMet
			}
			for _, name := range r.names {
				byKind[kind][name] = standing
			}
		}
	}
	return byKind
})
