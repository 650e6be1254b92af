//go:build !arm64 || purego

package region

import "sync/atomic"

// Fence keeps all earlier loads and stores before all later ones.
func Fence() {
	var word uint32
	atomic.SwapUint32(&word, 1)
}
