package request

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

type verdict uint8

const (
	isRefused verdict = iota
	isHonoured
	isHarmless
)

// rule is a row of the table.
type rule struct {
	verdict  verdict
	machines Machines
	names    []string                // one that ends in * stands for all that start so
	accepts  func(value string) bool // nil for any value

	// These qualify a refusal.
	cause        string // where the request comes from, or what to do about it
	altersCode   bool   // it would change more than a function's entry, exits and place
	bindsCallers bool   // it matters on a call or a declaration too
}

func honoured(on Machines, names ...string) rule {
	return rule{verdict: isHonoured, machines: on, names: names}
}

func harmless(on Machines, names ...string) rule {
	return rule{verdict: isHarmless, machines: on, names: names}
}

func refused(on Machines, names ...string) rule {
	return rule{verdict: isRefused, machines: on, names: names}
}

// valued limits a rule to some values.
func (r rule) valued(values ...string) rule {
	r.accepts = func(value string) bool { return slices.Contains(values, value) }
	return r
}

// within limits a rule to a range of numbers.
func (r rule) within(least, most int64) rule {
	r.accepts = func(value string) bool {
		n, err := strconv.ParseInt(value, 10, 64)
		return err == nil && n >= least && n <= most
	}
	return r
}

// from names the compiler flag that makes the request.
func (r rule) from(flag string) rule { return r.advise("it comes from " + flag) }

func (r rule) advise(text string) rule {
	r.cause = text
	return r
}

func (r rule) inReports() rule {
	r.altersCode = true
	return r
}

func (r rule) atCalls() rule {
	r.bindsCallers = true
	return r
}

func (r rule) covers(request ir.Request) bool {
	named := slices.ContainsFunc(r.names, func(name string) bool {
		prefix, isPattern := strings.CutSuffix(name, "*")
		return name == request.Name || isPattern && strings.HasPrefix(request.Name, prefix)
	})
	return named && (r.accepts == nil || r.accepts(request.Value))
}

func (r rule) refuses(request ir.Request, purpose Purpose) bool {
	applies := r.bindsCallers || !request.AtCall
	matters := r.altersCode || purpose == Output
	return r.verdict == isRefused && applies && matters
}
