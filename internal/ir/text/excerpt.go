package text

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

// lexAt calls read with a lexer at pos. It does nothing if pos is nowhere, or the source there is not IR.
func lexAt(source *ir.Source, pos ir.Pos, read func(l *lexer)) {
	if pos == 0 || int(pos) > len(source.Text) {
		return
	}
	_ = ir.Catch(func() { // what was read before a fault is the result
		l := lexer{src: source.Text}
		l.seek(int(pos) - 1)
		read(&l)
	})
}

// Instruction returns the source text of the instruction at pos, on one line and without comments.
func Instruction(source *ir.Source, pos ir.Pos) string {
	var out strings.Builder
	lexAt(source, pos, func(l *lexer) {
		for depth, end := 0, l.start; l.kind != tokEOF; l.next() {
			gap := l.src[end:l.start]
			if depth == 0 && (l.kind == '}' || strings.ContainsAny(gap, "\r\n") && !continues(l.src[end-1], l.text)) {
				return
			}
			switch l.kind {
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth--
			}
			if gap != "" {
				out.WriteByte(' ')
			}
			out.WriteString(l.text)
			end = l.end
		}
	})
	return out.String()
}

// continues reports whether a line that starts with word belongs to the one before, which ends with last.
func continues(last byte, word string) bool {
	return last == ',' || last == '=' || word == "," || word == "[" || word == "to" || word == "unwind" ||
		word == "cleanup" || word == "catch" || word == "filter"
}

// Name returns the name of the block, parameter or instruction at pos, without its sigil and quotes.
// It is empty if the source gives none, as for an entry block without a label.
func Name(source *ir.Source, pos ir.Pos) (name string) {
	lexAt(source, pos, func(l *lexer) {
		if l.kind == tokLabel || l.kind == tokLocal {
			name = l.name()
		}
	})
	return name
}
