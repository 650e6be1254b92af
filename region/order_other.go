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

// AcquireShape reads a shape before all later reads. A walk beside the mutators needs
// that, or it could take the rubbish in an array that is being cleared for references:
//
//	mutator:                  clear the slots, SetShape
//	walker:  read a slot early                          read the shape
func (m Memory) AcquireShape(r Ref) Shape {
	return Header(atomic.LoadUint32((*uint32)(m.at(r)))).Shape()
}

// OrderStores keeps earlier stores before later ones.
func OrderStores() { Fence() }
