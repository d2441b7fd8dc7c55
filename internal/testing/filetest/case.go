package filetest

import "strings"

const directiveMark = ";;"

// testCase is a file taken apart.
type testCase struct {
	ir         string // all before the first directive
	directives []*directive
}

// directive is a line that starts with directiveMark, and the comments below it.
type directive struct {
	line      int
	verb      string
	arguments string
	expected  string // lines that each end in a newline, without their comment marks
}

func (d *directive) String() string { return strings.TrimSpace(d.verb + " " + d.arguments) }

func parseCase(source string) testCase {
	var c testCase
	var last *directive
	number := 0
	for line := range strings.Lines(source) {
		number++
		line = strings.TrimRight(line, "\r\n")
		command, isDirective := strings.CutPrefix(line, directiveMark)
		switch {
		case isDirective:
			verb, arguments, _ := strings.Cut(strings.TrimSpace(command), " ")
			last = &directive{line: number, verb: verb, arguments: arguments}
			c.directives = append(c.directives, last)
		case last != nil && strings.HasPrefix(line, ";"):
			last.expected += strings.TrimPrefix(line[1:], " ") + "\n"
		case last == nil || line != "":
			c.ir += line + "\n"
		}
	}
	return c
}

// String returns the file's text.
func (c testCase) String() string {
	var out strings.Builder
	out.WriteString(strings.TrimRight(c.ir, "\n") + "\n")
	for _, d := range c.directives {
		if d.verb != "has" && d.verb != "lacks" {
			out.WriteString("\n")
		}
		out.WriteString(directiveMark + " " + d.String() + "\n")
		for line := range strings.Lines(d.expected) {
			out.WriteString(strings.TrimRight("; "+line, " \n") + "\n")
		}
	}
	return out.String()
}
