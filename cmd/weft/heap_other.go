//go:build !linux

package main

func prepareHeap(int64) {}
