package catalogue

import (
	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/cms"
	"github.com/gcrig/gcrig/collector/g1"
	"github.com/gcrig/gcrig/collector/immix"
	"github.com/gcrig/gcrig/collector/markcompact"
	"github.com/gcrig/gcrig/collector/marksweep"
	"github.com/gcrig/gcrig/collector/nogc"
	"github.com/gcrig/gcrig/collector/parallel"
	"github.com/gcrig/gcrig/collector/refcount"
	"github.com/gcrig/gcrig/collector/semispace"
	"github.com/gcrig/gcrig/collector/serial"
	"github.com/gcrig/gcrig/collector/zgc"
	"github.com/gcrig/gcrig/experiments/heapdump"
	"github.com/gcrig/gcrig/mutator/workload"
)

// Builtin returns what gcrig comes with.
func Builtin() Catalogue {
	return Catalogue{
		Collectors: []collector.Spec{
			serial.Spec,
			parallel.Spec,
			cms.Spec,
			g1.Spec,
			marksweep.Spec,
			markcompact.Spec,
			semispace.Spec,
			refcount.Spec,
			immix.Spec,
			zgc.Spec,
			nogc.Spec,
		},
		Workloads: append(workload.Standard(), workload.GCOld, workload.Synthetic, workload.Bursts, workload.Chain, workload.Barriers, workload.Lifecycle, heapdump.Spec),
	}
}
