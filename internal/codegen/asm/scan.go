package asm

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

const digits = "0123456789"

// span is a statement: some bytes of the text.
type span struct{ start, end int }

// split returns a text with spaces in the place of its comments, and its statements.
func split(source, comment string) (text string, statements []span) {
	out, start, isBlank := []byte(source), 0, true
	for i := 0; i < len(out); {
		rest, n := source[i:], 1
		isComment := strings.HasPrefix(rest, comment) || strings.HasPrefix(rest, "//") || isBlank && rest[0] == '#'
		switch c := rest[0]; {
		case isComment:
			n = blank(out[i:], lengthBefore(rest, "\n"))
		case c == '\n' || c == ';':
			statements, start, isBlank = append(statements, span{start, i}), i+1, true
		case strings.HasPrefix(rest, "/*"):
			n = blank(out[i:], min(len(rest), len("/**/")+lengthBefore(rest[2:], "*/")))
		case c == '"':
			n, isBlank = stringLength(rest), false
		case c == '\'':
			n, isBlank = characterLength(rest), false
		case !isSpace(c):
			isBlank = false
		}
		i += n
	}
	return string(out), append(statements, span{start, len(out)})
}

func lengthBefore(text, end string) int {
	before, _, _ := strings.Cut(text, end)
	return len(before)
}

func blank(text []byte, n int) int {
	for i := range n {
		text[i] = ' '
	}
	return n
}

// stringLength measures a string up to its closing quote, or else to the end of the line.
func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		case '\n':
			return i
		}
	}
	return len(text)
}

// characterLength measures 'a, 'a' or '\n'.
func characterLength(text string) int {
	n := len("'a")
	if strings.HasPrefix(text, `'\`) {
		n++
	}
	if n < len(text) && text[n] == '\'' {
		n++
	}
	return min(n, len(text))
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func startsName(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '.' || c >= 0x80
}

func continuesName(c byte) bool { return startsName(c) || isDigit(c) || c == '$' }

// Mark is a place in the statement at hand.
type Mark int

// Here returns the place of the next token.
func (a *Assembler) Here() Mark {
	for a.at < a.end && isSpace(a.text[a.at]) {
		a.at++
	}
	return Mark(a.at)
}

// Rewind goes back to a place.
func (a *Assembler) Rewind(m Mark) { a.at = int(m) }

// Rest returns what is left of the statement, from the next token on.
func (a *Assembler) Rest() string { return a.text[a.Here():a.end] }

// Peek returns the first byte of the next token, or 0 at the end of the statement.
func (a *Assembler) Peek() byte {
	if rest := a.Rest(); rest != "" {
		return rest[0]
	}
	return 0
}

// AtEnd reports whether the statement has no more tokens.
func (a *Assembler) AtEnd() bool { return a.Rest() == "" }

// Accept skips some punctuation, if it comes next.
func (a *Assembler) Accept(token string) bool {
	found := strings.HasPrefix(a.Rest(), token)
	if found {
		a.at += len(token)
	}
	return found
}

// Expect skips some punctuation, which must come next.
func (a *Assembler) Expect(token string) {
	if found := a.Accept(token); !found {
		a.Fail("expected %q", token)
	}
}

// Word reads letters, digits, dots and underscores, and returns them as they stand. There may be none.
func (a *Assembler) Word() string {
	start := int(a.Here())
	for a.at < a.end && continuesName(a.text[a.at]) && (a.at > start || a.text[a.at] != '$') {
		a.at++
	}
	return a.text[start:a.at]
}

// AcceptWord skips a word, in any case, if it comes next.
func (a *Assembler) AcceptWord(word string) bool {
	start := a.Here()
	found := strings.EqualFold(a.Word(), word)
	if !found {
		a.Rewind(start)
	}
	return found
}

// name reads that of a symbol, which may be a string.
func (a *Assembler) name() string {
	start, name := a.Here(), ""
	if a.Peek() == '"' {
		name = string(a.quoted())
	} else if startsName(a.Peek()) {
		name = a.Word()
	}
	if name == "" {
		a.FailAt(start, "expected a name")
	}
	return name
}

// quoted reads a string.
func (a *Assembler) quoted() (text []byte) {
	start := a.Here()
	a.Expect(`"`)
	for a.at < a.end && a.text[a.at] != '"' {
		text = append(text, a.character())
	}
	if a.at == a.end {
		a.FailAt(start, "this string has no end")
	}
	a.at++
	return text
}

// character reads one of a string, or an escape.
func (a *Assembler) character() byte {
	c := a.text[a.at]
	a.at++
	if c != '\\' || a.at == a.end {
		return c
	}
	c = a.text[a.at]
	switch letter := strings.IndexByte("bfnrtv", c); {
	case c >= '0' && c <= '7':
		return a.escapeDigits(8, 3)
	case c|0x20 == 'x':
		a.at++
		return a.escapeDigits(16, a.end)
	case letter >= 0:
		c = "\b\f\n\r\t\v"[letter]
	}
	a.at++
	return c
}

func (a *Assembler) escapeDigits(base, most int) (c byte) {
	for n := 0; n < most && a.at < a.end; n++ {
		digit := strings.IndexByte("0123456789abcdef"[:base], a.text[a.at]|0x20)
		if digit < 0 || a.text[a.at] < '0' {
			break
		}
		c, a.at = c*byte(base)+byte(digit), a.at+1
	}
	return c
}

// Fail refuses the text at the next token.
func (a *Assembler) Fail(format string, args ...any) { a.FailAt(a.Here(), format, args...) }

// FailAt refuses the text at a place.
func (a *Assembler) FailAt(m Mark, format string, args ...any) {
	ir.Refuse(a.posAt(int(m)), "inline assembly: "+format, args...)
}
