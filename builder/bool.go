package builder

import "github.com/weft/weft/internal/ir"

// Bool is a truth value that a function computes, or a mask of them.
type Bool struct{ term }

func (c Bool) terms() []term        { return []term{c.term} }
func (c Bool) parts() []part        { return []part{{Slot: ir.Slot{Type: ir.I1, Attrs: ir.ZeroExt}}} }
func (c *Bool) assign(terms []term) { c.term = terms[0] }

// BoolParam adds a parameter to a function, for which Go passes a bool.
func BoolParam(f *Func) Bool { return param[Bool](f) }

// ConstBool returns a constant.
func ConstBool(f *Func, c bool) Bool {
	if !f.usable() {
		return Bool{}
	}
	return Bool{f.everywhere(f.b.Bool(c))}
}

// And returns whether both hold. Both have been computed already.
func (c Bool) And(d Bool) Bool { return Bool{operation(ir.And, c.term, d.term)} }

// Or returns whether either holds. Both have been computed already.
func (c Bool) Or(d Bool) Bool { return Bool{operation(ir.Or, c.term, d.term)} }

// Xor returns c != d.
func (c Bool) Xor(d Bool) Bool { return Bool{operation(ir.Xor, c.term, d.term)} }

// Not returns !c.
func (c Bool) Not() Bool { return c.Xor(ConstBool(c.f, true)) }

// AndThen returns c && d(): what d builds runs only if c holds.
func (c Bool) AndThen(d func() Bool) Bool {
	result := NewVarOf(c)
	c.f.If(c, func() { result.Set(d()) })
	return result.Get()
}

// OrElse returns c || d(): what d builds runs only if c does not hold.
func (c Bool) OrElse(d func() Bool) Bool {
	result := NewVarOf(c)
	c.f.IfElse(c, func() {}, func() { result.Set(d()) })
	return result.Get()
}
