//go:build !linux || !(amd64 || arm64) || go1.28

package jit

import (
	"reflect"
	"unsafe"
)

// Here every call goes through package reflect.
const maxStack = 0

type closure struct{}

func (*Code) direct(reflect.Type, uintptr, unsafe.Pointer) *closure { return nil }
