package ir

import (
	"fmt"
	"strings"
)

// Pos is a place in a module's Source: a byte offset plus one. 0 is nowhere.
type Pos uint32

// Source is the text that a module was made from: its files, one after another.
type Source struct {
	Text  string
	Files []File // in rising order
}

// File is the part of a Source from byte offset Start on.
type File struct {
	Name  string
	Start int
}

// Location is a Pos in the terms that a person uses.
type Location struct {
	File         string
	Line, Column int // from 1; 0 if unknown
	Text         string
}

// Locate finds pos. It counts lines, so it takes time in step with the file's size.
func (s *Source) Locate(pos Pos) Location {
	if len(s.Files) == 0 {
		return Location{}
	}
	file, at := s.Files[0], min(int(pos)-1, len(s.Text))
	if at < 0 {
		return Location{File: file.Name}
	}
	for _, next := range s.Files {
		if next.Start <= at {
			file = next
		}
	}
	before := s.Text[file.Start:at]
	start := file.Start + strings.LastIndexByte(before, '\n') + 1
	text, _, _ := strings.Cut(s.Text[start:], "\n")
	return Location{file.Name, strings.Count(before, "\n") + 1, at - start + 1, strings.TrimSuffix(text, "\r")}
}

// Errorf returns an error at pos.
func (s *Source) Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{s.Locate(pos), fmt.Sprintf(format, args...)}
}

// Error is a fault in the input, or a part of it that weft does not support.
type Error struct {
	Location
	Message string
}

// excerptWidth is how much of a long line an error shows on each side of the caret.
const excerptWidth = 100

// Error returns "file:line:column: message", then the line and a caret.
func (e *Error) Error() string {
	switch {
	case e.Line == 0 && e.File == "":
		return e.Message
	case e.Line == 0:
		return e.File + ": " + e.Message
	}
	at := min(e.Column-1, len(e.Text))
	before, after := e.Text[max(0, at-excerptWidth):at], e.Text[at:min(len(e.Text), at+excerptWidth)]
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return fmt.Sprintf("%s:%d:%d: %s\n%s%s\n%s^", e.File, e.Line, e.Column, e.Message, before, after, indent)
}

// Refusal is the panic with which a pass gives up on a function. Catch turns it into an error.
type Refusal struct {
	Pos     Pos
	Message string
}

// Error returns the message, without its place.
func (r *Refusal) Error() string { return r.Message }

// Refuse abandons the compilation of a function because of what stands at pos.
func Refuse(pos Pos, format string, args ...any) {
	panic(&Refusal{pos, fmt.Sprintf(format, args...)})
}

// Catch runs work and returns the Refusal that ended it, if one did.
func Catch(work func()) (refusal *Refusal) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if refusal, ok = r.(*Refusal); !ok {
				panic(r)
			}
		}
	}()
	work()
	return nil
}
