package mach

import "strings"

// OS is an operating system, as far as code generation cares.
type OS uint8

// The operating systems.
const (
	Linux OS = iota // also a triple that names none
	Darwin
	Windows
	GPU
	OtherOS
)

// Triple is a parsed target triple.
type Triple struct {
	Text string
	Arch string
	OS   OS
}

var osPrefixes = []struct {
	prefix string
	os     OS
}{
	{"linux", Linux}, {"darwin", Darwin}, {"macos", Darwin}, {"ios", Darwin}, {"windows", Windows}, {"win32", Windows},
	{"mingw", Windows}, {"cuda", GPU}, {"amdhsa", GPU}, {"freebsd", OtherOS}, {"netbsd", OtherOS}, {"openbsd", OtherOS},
	{"solaris", OtherOS}, {"fuchsia", OtherOS}, {"uefi", OtherOS},
}

// ParseTriple reads a triple. People leave out or reorder its later parts, so each is looked at alone.
func ParseTriple(text string) Triple {
	parts := strings.Split(text, "-")
	t := Triple{Text: text, Arch: parts[0]}
	for _, part := range parts[1:] {
		for _, known := range osPrefixes {
			if strings.HasPrefix(part, known.prefix) {
				t.OS = known.os
			}
		}
	}
	return t
}
