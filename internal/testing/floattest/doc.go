// Package floattest checks constrained floating point on every CPU target.
//
// It runs each operation on edge values in each rounding mode, and compares the result and the exception flags with
// those that IEEE 754 prescribes, which reference_test.go works out in exact arithmetic. A function of the C library
// is compared with a call from C.
package floattest
