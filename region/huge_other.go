//go:build !linux

package region

// preferHugePages has no way to ask for them on this system.
func preferHugePages([]byte) {}
