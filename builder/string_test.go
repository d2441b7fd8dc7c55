//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	b "github.com/weft/weft/builder"
)

func buildRelations(f *b.Func, s, t b.String) {
	put := next(f, b.SliceParam[int](f))
	put(s.Compare(t), s.Index(t), s.IndexByte(b.Const[byte](f, 0xff)))
	put(s.Eq(t).Count(), t.Ne(s).Count(), s.HasPrefix(t).Count(), s.HasSuffix(t).Count())
}

func relations(s, t string) []int {
	return []int{
		strings.Compare(s, t), strings.Index(s, t), strings.IndexByte(s, 0xff),
		oneIf(s == t), oneIf(t != s), oneIf(strings.HasPrefix(s, t)), oneIf(strings.HasSuffix(s, t)),
	}
}

func randomText(r *rand.Rand, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = "aaaaaaaaaaabbbb\x00\xff"[r.IntN(17)]
	}
	return string(text)
}

// around returns a text, or one that differs from it in a byte, between others that may be empty. What lies beyond
// either end of the result continues it, so code that read there would find a match that is none.
func around(r *rand.Rand, text string) string {
	middle := []byte(text)
	if len(text) > 0 && r.IntN(3) == 0 {
		middle[r.IntN(len(text))] ^= 0x83
	}
	s := randomText(r, r.IntN(2)*r.IntN(40)) + string(middle) + randomText(r, r.IntN(2)*r.IntN(40))
	if len(s) >= 2 && r.IntN(4) == 0 {
		return s[r.IntN(2) : len(s)-r.IntN(2)]
	}
	return s
}

func TestStringsAreGos(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	body := func(f *b.Func) { buildRelations(f, b.StringParam(f), b.StringParam(f)) }
	for f := range compiled[func(s, t string, out []int) error](t, body) {
		for range 5000 {
			text, got := randomText(r, r.IntN(1+r.IntN(50))), make([]int, 7)
			s := around(r, text)
			if err := f(s, text, got); err != nil || !slices.Equal(got, relations(s, text)) {
				t.Fatalf("%q and %q give %d, %v, want %d", s, text, got, err, relations(s, text))
			}
		}
	}
}

func TestConstantStringsAreGos(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, n := range []int{0, 1, 2, 3, 7, 8, 19, 65} {
		text := randomText(r, n)
		body := func(f *b.Func) { buildRelations(f, b.AsString(b.SliceParam[byte](f)), b.ConstString(f, text)) }
		for f := range compiled[func(s string, out []int) error](t, body) {
			for range 500 {
				s, got := around(r, text), make([]int, 7)
				if err := f(s, got); err != nil || !slices.Equal(got, relations(s, text)) {
					t.Fatalf("%q and %q give %d, %v, want %d", s, text, got, err, relations(s, text))
				}
			}
		}
	}
}

func TestStringsOrderAndReslice(t *testing.T) {
	body := func(f *b.Func) {
		s, one := b.StringParam(f), b.Const(f, 1)
		x, y := s.To(one), b.NewVarOf(b.ConstString(f, "unused"))
		y.Set(s.Slice(one, one.Add(one)))
		f.Return(x.Lt(y.Get()), x.Le(y.Get()), x.Gt(y.Get()), x.Ge(y.Get()),
			s.From(one).Contains(x), s.At(one), s.Bytes().Len())
	}
	for f := range compiled[func(string) (lt, le, gt, ge, contains bool, second byte, n int, err error)](t, body) {
		for _, s := range []string{"ab", "aa", "\xffa\xff"} {
			lt, le, gt, ge, contains, second, n, err := f(s)
			want := []bool{s[0] < s[1], s[0] <= s[1], s[0] > s[1], s[0] >= s[1], strings.Contains(s[1:], s[:1])}
			if !slices.Equal([]bool{lt, le, gt, ge, contains}, want) || second != s[1] || n != len(s) || err != nil {
				t.Error(s, "gives", lt, le, gt, ge, contains, second, n, err)
			}
		}
		if _, _, _, _, _, _, _, err := f("a"); !errors.Is(err, b.ErrIndex) {
			t.Errorf("a short string gives %v", err)
		}
	}
}
