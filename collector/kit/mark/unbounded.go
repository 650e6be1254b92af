package mark

import "math"

// Unbound lets the stacks grow as they must. The walk that follows an overflow takes
// every marked word for part of an object, so a collector that marks whole allocation buffers needs this.
func (m *Marker) Unbound() { m.most = math.MaxInt }
