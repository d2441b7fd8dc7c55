// Package intrinsic leads from the name of a CPU's intrinsic to the target's instructions.
//
// A target lists its intrinsics in a Table, a line for each family, and hands calls to it from LowerIntrinsic
// (mach.IntrinsicLowerer). A line is some names and a Rule. One that means a generic operation has the rule Generic,
// and any other a rule of the target's that names a row:
//
//	{"sse2.pavg.{b,w} avx2.pavg.{b,w}", intrinsic.Generic(ir.UAvg)},
//	{"aesni.aesenc{,.256,.512}", instruction(one(AESENC), "12")},
//
// Rules run before legalization, so they may build any operation on any type, but a Machine operation only on types
// that the target holds. The parser knows no intrinsic's signature, so a rule checks what it relies on.
package intrinsic

import (
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/simplify"
	"github.com/weft/weft/internal/mach"
)

// Rule builds what a call stands for, and returns its value. For a void call it returns anything but None.
type Rule func(c *Call) ir.Value

// Line gives some intrinsics their rule. Names are separated by spaces, and braces list the variants of a part.
// An overloaded intrinsic is named without its types.
type Line struct {
	Names string
	Rule  Rule
}

// Table is a target's intrinsics. It is indexed on first use.
type Table struct {
	// Lines has the lines by the prefix of their names, such as "llvm.x86.".
	Lines func() map[string][]Line

	once  sync.Once
	rules map[string]Rule
}

// Rules returns the rule of each name.
func (t *Table) Rules() map[string]Rule {
	t.once.Do(func() {
		t.rules = map[string]Rule{}
		for prefix, lines := range t.Lines() {
			for _, line := range lines {
				t.add(prefix, line)
			}
		}
	})
	return t.rules
}

func (t *Table) add(prefix string, line Line) {
	for pattern := range strings.FieldsSeq(line.Names) {
		for _, name := range Expand(prefix + pattern) {
			if t.rules[name] != nil {
				panic("intrinsic: two lines name " + name)
			}
			t.rules[name] = line.Rule
		}
	}
}

// Expand returns the names that a pattern stands for: ax, ay, bx and by for {a,b}{x,y}.
func Expand(pattern string) (names []string) {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	variants, after, _ := strings.Cut(rest, "}")
	for variant := range strings.SplitSeq(variants, ",") {
		names = append(names, Expand(before+variant+after)...)
	}
	return names
}

// Lower is LowerIntrinsic for a target that has this table.
func (t *Table) Lower(target mach.Target, b *ir.Builder, call ir.Value) ir.Value {
	name := b.Callee(call).Name
	rule := t.find(name)
	if rule == nil {
		return ir.None
	}
	folding := *b
	folding.Place = func(v ir.Value) ir.Value {
		if same := simplify.Fold(b.Func, v); same != ir.None {
			return same
		}
		b.Append(b.Block, v)
		return v
	}
	c := &Call{Builder: &folding, Target: target, Name: name, Sig: b.Signature(call), Returns: b.Type(call)}
	c.Flags, c.Operands = b.At(call).Flags&ir.FastMath, append(c.Operands, b.Args(call)[1:]...)
	v := rule(c)
	c.Need(v != ir.None && (c.Returns == ir.Void || b.Type(v) == c.Returns))
	return v
}

// find drops the types from the end of a name until a line has it.
func (t *Table) find(name string) Rule {
	for {
		if rule := t.Rules()[name]; rule != nil {
			return rule
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || !isType(name[dot+1:]) {
			return nil
		}
		name = name[:dot]
	}
}

// isType reports whether a part of a name spells a type, as i32, v4f32 and p0 do.
func isType(part string) bool {
	for _, prefix := range [...]string{"i", "f", "p", "v", "nxv", "bf"} {
		if rest, ok := strings.CutPrefix(part, prefix); ok && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			return true
		}
	}
	return false
}
