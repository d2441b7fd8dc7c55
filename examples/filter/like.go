package main

import (
	"strings"

	b "github.com/weft/weft/builder"
)

// like builds SQL's LIKE, in whose pattern % stands for any bytes and _ for one.
//
// The first piece between the % must lie at the start and the last at the end. Each other is taken at its first place
// after the one before, since that leaves the most room for the rest.
func like(f *b.Func, s b.String, pattern string) b.Bool {
	pieces := strings.Split(pattern, "%")
	first, last := pieces[0], pieces[len(pieces)-1]
	if len(pieces) == 1 {
		return s.Len().Eq(b.Const(f, len(first))).AndThen(func() b.Bool { return startsLike(f, s, first) })
	}
	return s.Len().Ge(b.Const(f, len(first)+len(last))).AndThen(func() b.Bool {
		end := s.Len().Sub(b.Const(f, len(last)))
		return startsLike(f, s, first).And(startsLike(f, s.From(end), last)).AndThen(func() b.Bool {
			return holdsInOrder(f, s.Slice(b.Const(f, len(first)), end), pieces[1:len(pieces)-1])
		})
	})
}

// startsLike builds whether a string, which is long enough, starts with a piece of a pattern.
func startsLike(f *b.Func, s b.String, piece string) b.Bool {
	matches, offset := b.ConstBool(f, true), 0
	for literal := range strings.SplitSeq(piece, "_") {
		if literal != "" {
			matches = matches.And(s.From(b.Const(f, offset)).HasPrefix(b.ConstString(f, literal)))
		}
		offset += len(literal) + 1
	}
	return matches
}

func holdsInOrder(f *b.Func, s b.String, pieces []string) b.Bool {
	if len(pieces) == 0 {
		return b.ConstBool(f, true)
	}
	place := find(f, s, pieces[0])
	return place.Ge(b.Const(f, 0)).AndThen(func() b.Bool {
		return holdsInOrder(f, s.From(place.Add(b.Const(f, len(pieces[0])))), pieces[1:])
	})
}

// find builds the first place of a piece of a pattern, or -1.
func find(f *b.Func, s b.String, piece string) index {
	if !strings.Contains(piece, "_") {
		return s.Index(b.ConstString(f, piece))
	}
	place := b.NewVar(b.Const(f, -1))
	f.For(b.Const(f, 0), s.Len().Sub(b.Const(f, len(piece)-1)), func(i index) {
		f.If(startsLike(f, s.From(i), piece), func() {
			place.Set(i)
			f.Break()
		})
	})
	return place.Get()
}
