package feature

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
)

// CPU is some CPUs that weft does not tell apart, and the nearest CPU that it has a model of.
type CPU[S ~uint32 | ~uint64] struct {
	Names    string
	Features S
	Model    string
}

// CPUs lists those of an architecture. The first is the default.
type CPUs[S ~uint32 | ~uint64] []CPU[S]

// Named returns the CPU of a name, or nil.
func (list CPUs[S]) Named(name string) *CPU[S] {
	for i := range list {
		for known := range strings.FieldsSeq(list[i].Names) {
			if known == name {
				return &list[i]
			}
		}
	}
	return nil
}

// Names returns what -mcpu takes.
func (list CPUs[S]) Names() (names []string) {
	for _, c := range list {
		names = slices.AppendSeq(names, strings.FieldsSeq(c.Names))
	}
	return names
}

// Resolve returns the features that a spec adds up to, and the CPU to model.
func (t *Table[S]) Resolve(arch mach.Arch, list CPUs[S], spec mach.Spec) (set S, cpu *CPU[S], err error) {
	own := list.Named(spec.FunctionCPU)
	if own != nil {
		set = own.Features
	}
	set, _ = t.Apply(set, spec.FunctionAttr, false)
	name, host := spec.CPU, spec.Host
	if name == "native" {
		var ok bool
		if name, host, ok = arch.HostCPU(); !ok {
			return 0, nil, fmt.Errorf("-mcpu=native: this machine is not %s", t.Arch)
		}
	}
	chosen := list.Named(name)
	if chosen != nil {
		set |= chosen.Features
	} else if name != "" {
		return 0, nil, fmt.Errorf("unknown %s CPU %q; `weft targets` lists the known ones", t.Arch, name)
	}
	set, _ = t.Apply(set, strings.Join(host, ","), false)
	set, err = t.Apply(set, spec.Attr, true)
	return set, cmp.Or(chosen, list.Named(spec.Tune), own, &list[0]), err
}
