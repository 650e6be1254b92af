package predict

import (
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// The options of a young generation.
var (
	NewSize              = option.Size("NewSize", 0, region.KiB, region.MaxHeap, "The least size of the young generation").Derived("none")
	MaxNewSize           = option.Size("MaxNewSize", 0, region.KiB, region.MaxHeap, "Its greatest size; -Xmn sets both").Derived("none")
	SurvivorRatio        = option.Int("SurvivorRatio", 8, 1, 1<<20, "The size of eden, in survivor spaces")
	MaxTenuringThreshold = option.Int("MaxTenuringThreshold", 15, 0, AgeLimit-1, "The most young collections that an object survives before one promotes it")
	TargetSurvivorRatio  = option.Percent("TargetSurvivorRatio", 50, "How full a survivor space should be after a collection")
)

// YoungOptions returns those options.
func YoungOptions() option.List {
	return option.List{NewSize.Info, MaxNewSize.Info, SurvivorRatio.Info, MaxTenuringThreshold.Info, TargetSurvivorRatio.Info}
}

// AgeLimit is more than any object's age.
const AgeLimit = 16

// Ages holds the size of the survivors of each age.
type Ages [AgeLimit]region.Words

// Total returns the size of them all.
func (a *Ages) Total() (total region.Words) {
	for _, words := range a {
		total += words
	}
	return total
}

// Tenuring is the dynamic tenuring threshold of Ungar and Jackson, as HotSpot has it.
type Tenuring struct{ Most, TargetPercent int }

// Threshold returns the least age at which the survivors of that age and younger
// overfill their target share of capacity. The next collection promotes from that age up.
func (t Tenuring) Threshold(ages *Ages, capacity region.Words) int {
	desired := int64(capacity) * int64(t.TargetPercent) / 100
	var total int64
	for age := 1; age < t.Most; age++ {
		if total += int64(ages[age]); total > desired {
			return age
		}
	}
	return t.Most
}
