//go:build !linux

package chunk

func preferHugePages([]byte) {}
