package region

import "unsafe"

// SetSlot writes a slot after all earlier writes, so that a thread which reads
// the reference finds its object whole. On amd64 every store does that.
func (m Memory) SetSlot(a Addr, s Slot) { *(*Slot)(unsafe.Add(m.base, a*4)) = s }

// AcquireShape reads a shape before all later reads, as every load does on amd64.
func (m Memory) AcquireShape(r Ref) Shape { return m.Shape(r) }

// OrderStores keeps earlier stores before later ones, as amd64 always does.
func OrderStores() {}
