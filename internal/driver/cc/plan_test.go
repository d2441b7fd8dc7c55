package cc

import (
	"reflect"
	"strings"
	"testing"
)

func TestListingKeepsEveryByteOfAWord(t *testing.T) {
	l := parseListing("clang version 22\n" +
		"clang: warning: -lm: 'linker' input unused\n" +
		" (in-process)\n" +
		` "clang" "-cc1" "-D" "A=\"\$x\\\"" "-D" "B=1` + "\n" + `error: 2" "caf` + "\xe9" + `.c" ""` + "\n" +
		` "ld" "a.o"` + "\n")
	want := [][]string{{"clang", "-cc1", "-D", `A="$x\"`, "-D", "B=1\nerror: 2", "caf\xe9.c", ""}, {"ld", "a.o"}}
	if !reflect.DeepEqual(l.commands, want) {
		t.Errorf("got the commands %q, want %q", l.commands, want)
	}
	if got, want := l.diagnostics(), "clang: warning: -lm: 'linker' input unused\n"; got != want {
		t.Errorf("got the diagnostics %q, want %q", got, want)
	}
}

func TestWithoutClangItSaysHowToGetIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("WEFT_CLANG", "")
	if _, err := FindClang(); err == nil || !strings.Contains(err.Error(), "apt install clang") {
		t.Errorf("got %v, want advice to install clang", err)
	}
}
