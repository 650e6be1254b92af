package evacuate

import (
	"slices"

	"github.com/gcrig/gcrig/region"
)

// Minor implements mutator.Generational.
func (e *Evacuator) Minor() bool {
	return e.Cards != nil && !slices.ContainsFunc(e.Flags, func(f Flag) bool { return f&(Condemned|Young) == Condemned })
}

// Mature implements mutator.Generational. An object that may have regions to itself
// never is: a minor evacuation may be looking for references to it.
func (e *Evacuator) Mature(r region.Ref) bool {
	return e.Flags[e.Grid.Index(r)]&Young == 0 && e.world.Arena.Size(r) <= e.Grid.Words()/2
}
