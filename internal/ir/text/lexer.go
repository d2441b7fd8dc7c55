package text

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/ir"
)

// tokenKind is a class of token. A punctuation mark is its own byte.
type tokenKind uint8

const (
	tokEOF    tokenKind = iota
	tokWord             // a keyword, a scalar type or "..."
	tokInt              // decimal digits, perhaps after a minus
	tokNumber           // any other numeral
	tokString
	tokLabel // with its colon
	tokLocal
	tokGlobal
	tokComdat
	tokMeta // with the name, number or string that follows the mark
	tokHash
)

// noNumber is the number of a token that is not all digits, or has too many.
const noNumber = math.MaxUint64

type lexer struct {
	src    string
	kind   tokenKind
	text   string // the whole token, with its sigil and quotes
	start  int
	end    int
	number uint64 // the value of the digits in a numeral or a name
}

type byteSet [256]bool

func setOf(members string) (set byteSet) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

var (
	nameBytes  = setOf("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._")
	spaceBytes = setOf(" \t\r\n")
	groupBytes = setOf("()[]{}\";")
)

func isDigit(c byte) bool { return c-'0' <= 9 }

func (l *lexer) pos() ir.Pos { return ir.Pos(l.start + 1) }

func (l *lexer) fail(format string, args ...any) { ir.Refuse(l.pos(), format, args...) }

// expected fails at the current token.
func (l *lexer) expected(what string) {
	if l.kind == tokEOF {
		l.fail("expected %s, but the file ends here", what)
	}
	l.fail("expected %s, found %s", what, excerpt(l.text))
}

// excerpt quotes a piece of the input for a message.
func excerpt(s string) string {
	const longest = 120
	if len(s) > longest {
		return strconv.Quote(s[:longest]) + "..."
	}
	return strconv.Quote(s)
}

// seek moves to the first token at or after an offset.
func (l *lexer) seek(offset int) {
	l.end = offset
	l.next()
}

// next moves to the next token.
func (l *lexer) next() {
	src, i := l.src, l.end
	for uint(i) < uint(len(src)) && spaceBytes[src[i]] {
		i++
	}
	l.start = i
	if uint(i) >= uint(len(src)) {
		l.kind, l.text, l.end = tokEOF, "", i
		return
	}
	start := i
	switch c := src[i]; {
	case c-'a' < 26:
		for i++; uint(i) < uint(len(src)) && nameBytes[src[i]]; {
			i++
		}
		l.kind = tokWord
		if uint(i) < uint(len(src)) && src[i] == ':' {
			l.kind, l.number = tokLabel, noNumber
			i++
		}
	case c == ',' || c == '=':
		l.kind = tokenKind(c)
		i++
	case c == '%':
		l.kind, i = tokLocal, l.scanName(i+1)
	case c == ';' || c == '/':
		l.skipComments()
		return
	default:
		i = l.scanOther(c, i)
	}
	l.text, l.end = src[start:i], i
}

// skipComments moves to the first token after a run of comments.
func (l *lexer) skipComments() {
	for i := l.start; ; {
		rest := l.src[i:]
		switch {
		case rest != "" && spaceBytes[rest[0]]:
			i++
		case strings.HasPrefix(rest, ";"):
			i = l.lineEnd(i)
		case strings.HasPrefix(rest, "/"):
			n := strings.Index(rest[min(2, len(rest)):], "*/")
			if l.start = i; n < 0 || rest[1] != '*' {
				l.fail("unexpected character \"/\", or a comment that never ends")
			}
			i += n + 4
		default:
			l.seek(i)
			return
		}
	}
}

func (l *lexer) lineEnd(i int) int {
	if n := strings.IndexAny(l.src[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(l.src)
}

func (l *lexer) scanOther(c byte, i int) int {
	switch c {
	case '(', ')', '[', ']', '{', '}', '<', '>', '*', '|', '^', ':':
		l.kind = tokenKind(c)
		return i + 1
	case '@':
		l.kind = tokGlobal
		return l.scanName(i + 1)
	case '!':
		l.kind = tokMeta
		return l.scanName(i + 1)
	case '#':
		l.kind = tokHash
		return l.scanName(i + 1)
	case '$':
		l.kind, i = tokComdat, l.scanName(i+1)
	case '"':
		l.kind, i = tokString, l.scanName(i)
	default:
		i = l.scanNumeral(c, i)
	}
	if i < len(l.src) && l.src[i] == ':' {
		l.kind = tokLabel
		return i + 1
	}
	return i
}

// scanNumeral scans a number, or a word that does not start with a small letter.
func (l *lexer) scanNumeral(c byte, i int) int {
	if !nameBytes[c] && c != '+' {
		_, size := utf8.DecodeRuneInString(l.src[i:])
		l.fail("unexpected character %s", excerpt(l.src[i:i+size]))
	}
	signed := c == '-' || c == '+'
	if signed {
		i++
	}
	end := l.scanName(i)
	switch {
	case end == i || !isDigit(l.src[i]):
		l.kind = tokWord
	case l.number != noNumber || strings.Trim(l.src[i:end], "0123456789") == "":
		l.kind = tokInt
	default:
		l.kind = tokNumber
		if end < len(l.src) && l.src[end] == '+' && l.src[end-1]|0x20 == 'e' {
			end = l.scanName(end + 1)
		}
		l.number = noNumber
	}
	return end
}

// scanName scans a number, a plain name or a quoted one, and returns its end.
func (l *lexer) scanName(start int) int {
	src, i, n := l.src, start, uint64(0)
	for ; uint(i) < uint(len(src)) && isDigit(src[i]); i++ {
		n = n*10 + uint64(src[i]-'0')
	}
	digits := i
	for uint(i) < uint(len(src)) && nameBytes[src[i]] {
		i++
	}
	l.number = n
	if i != digits || uint(i-start-1) >= 19 {
		l.number = noNumber
		if i == start && i < len(src) && src[i] == '"' {
			return l.stringEnd(i)
		}
	}
	return i
}

func (l *lexer) stringEnd(quote int) int {
	n := strings.IndexByte(l.src[quote+1:], '"')
	if n < 0 {
		ir.Refuse(ir.Pos(quote+1), "this string never ends")
	}
	return quote + n + 2
}

// groupEnd returns the offset after the bracket that closes the one at an offset.
func (l *lexer) groupEnd(open int) int {
	src, depth := l.src, 0
	for i := open; uint(i) < uint(len(src)); i++ {
		for uint(i+4) < uint(len(src)) {
			s := src[i : i+4]
			if groupBytes[s[0]] || groupBytes[s[1]] || groupBytes[s[2]] || groupBytes[s[3]] {
				break
			}
			i += 4
		}
		for i < len(src)-1 && !groupBytes[src[i]] {
			i++
		}
		switch src[i] {
		case '"':
			i = l.stringEnd(i) - 1
		case ';':
			i = l.lineEnd(i)
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// skipGroup moves past the bracket that closes the current one.
func (l *lexer) skipGroup() {
	end := l.groupEnd(l.start)
	if end < 0 {
		l.fail("this %q is never closed", l.text)
	}
	l.seek(end)
}

// skipArguments moves past a list in parentheses, if one starts here.
func (l *lexer) skipArguments() {
	if l.kind == '(' {
		l.skipGroup()
	}
}

// peek returns the first byte of the next token, unless a comment comes first.
func (l *lexer) peek() byte {
	for i := l.end; i < len(l.src); i++ {
		if !spaceBytes[l.src[i]] {
			return l.src[i]
		}
	}
	return 0
}

func (l *lexer) accept(kind tokenKind) bool {
	if l.kind != kind {
		return false
	}
	l.next()
	return true
}

func (l *lexer) acceptWord(word string) bool {
	if l.text != word {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(mark tokenKind) {
	if l.kind != mark {
		l.expected(strconv.Quote(string(rune(mark))))
	}
	l.next()
}

func (l *lexer) expectWord(word string) {
	if l.text != word {
		l.expected(strconv.Quote(word))
	}
	l.next()
}

// more steps through a list with commas, of which n items are read, and reports whether another follows.
func (l *lexer) more(n int, closing tokenKind) bool {
	if l.accept(closing) {
		return false
	}
	if n > 0 && !l.accept(',') {
		l.expected(`"," or ` + strconv.Quote(string(rune(closing))))
	}
	return true
}

// unsigned reads a number that is not negative.
func (l *lexer) unsigned() uint64 {
	n := l.number
	if l.kind != tokInt || l.text[0] == '-' {
		l.expected("a number")
	}
	if n == noNumber {
		var err error
		if n, err = strconv.ParseUint(l.text, 10, 64); err != nil {
			l.fail("the number is too large")
		}
	}
	l.next()
	return n
}

// parenthesized reads a number in parentheses.
func (l *lexer) parenthesized() uint64 {
	l.expect('(')
	n := l.unsigned()
	l.expect(')')
	return n
}

// quoted reads a string.
func (l *lexer) quoted() string {
	if l.kind != tokString {
		l.expected("a string")
	}
	s := unquote(l.text)
	l.next()
	return s
}

// name returns the current name or label without its sigil, colon and quotes.
func (l *lexer) name() string {
	if l.kind == tokLabel {
		return unquote(l.text[:len(l.text)-1])
	}
	return unquote(l.text[1:])
}

// unquote decodes s if it is in quotes.
func unquote(s string) string {
	if len(s) < 2 || s[0] != '"' {
		return s
	}
	s = s[1 : len(s)-1]
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	return string(appendUnescaped(make([]byte, 0, len(s)), s))
}

func appendUnescaped(out []byte, s string) []byte {
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case c != '\\':
		case i+1 < len(s) && s[i+1] == '\\':
			i++
		case i+2 < len(s) && hexDigit(s[i+1])|hexDigit(s[i+2]) < 16:
			c = hexDigit(s[i+1])<<4 | hexDigit(s[i+2])
			i += 2
		}
		out = append(out, c)
	}
	return out
}

// hexDigit returns a digit's value, or 16 for any other byte.
func hexDigit(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case (c|0x20)-'a' < 6:
		return (c | 0x20) - 'a' + 10
	}
	return 16
}
