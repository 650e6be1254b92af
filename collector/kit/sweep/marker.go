package sweep

import (
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/sched"
)

// NewMarker returns a marker of h's objects that can run beside mutators while h allocates black.
func (h *Heap) NewMarker(gang *sched.Gang) *mark.Marker {
	marker := mark.New(h.world, h.Live, mark.Below(h.world.Arena.End), gang, 0)
	marker.Shared = true
	marker.Unbound()
	return marker
}
