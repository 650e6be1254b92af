//go:build !amd64

package region

import (
	"sync/atomic"
	"unsafe"
)

// SetSlot writes a slot after all earlier writes, so that a thread which reads
// the reference finds its object whole.
func (m Memory) SetSlot(a Addr, s Slot) {
	atomic.StoreUint32((*uint32)(unsafe.Add(m.base, a*4)), uint32(s))
}

// OrderStores keeps earlier stores before later ones.
func OrderStores() { Fence() }
