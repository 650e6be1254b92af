package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// The barriers. walk is compiled once for each, since each is an array type of
// its own length, and the compiler drops the others' cases.
const (
	noBarrier = iota
	cardBarrier
	testedCardBarrier
	objectBarrier
	boundaryBarrier
	zoneBarrier
	fencedG1Barrier
	twoTableG1Barrier
	maskingRead
	testingRead
)

var walks = map[string]func(*maze, *Rng, int) int64{
	"none": walk[[noBarrier]byte], "card": walk[[cardBarrier]byte], "tested-card": walk[[testedCardBarrier]byte],
	"object": walk[[objectBarrier]byte], "boundary": walk[[boundaryBarrier]byte], "zone": walk[[zoneBarrier]byte],
	"g1-fenced": walk[[fencedG1Barrier]byte], "g1-two-tables": walk[[twoTableG1Barrier]byte],
	"read-mask": walk[[maskingRead]byte], "read-test": walk[[testingRead]byte],
}

var (
	inlinedBarrier = option.Choice("InlinedBarrier", "The barrier that is compiled into the loop",
		"none", "card", "tested-card", "object", "boundary", "zone", "g1-fenced", "g1-two-tables", "read-mask", "read-test")
	farPercent = option.Percent("FarStorePercent", 50, "Stores of a reference to any object, rather than to a neighbour")
)

// Barriers measures what a barrier costs a mutator, after Yang et al. (ISMM 2012). The
// barrier is inlined, nothing reads what it records, and the baseline has no check at all.
// For that its objects lie inside one array of longs, where the collector does not look.
var Barriers = Spec{
	Name:     "barriers",
	Summary:  "14 loads to a store, with one barrier inlined and no collector's; size is the objects",
	Tiny:     Case{2, 64, 100, 16 * region.MiB},
	Small:    Case{1, 8192, 1_000_000, 16 * region.MiB},
	Standard: Case{1, 8192, 50_000_000, 192 * region.MiB},
	Options:  option.List{inlinedBarrier.Info, farPercent.Info},
	New: func(w *mutator.World, p Params) (Program, error) {
		walk, far, cards := walks[inlinedBarrier.In(w.Options)], chanceOf(float64(farPercent.In(w.Options))), remset.NewCardTable(w.Arena)
		return Program{Body: func(m *mutator.Mutator, _ int, rng *Rng) (sum int64) {
			z := &maze{mem: w.Arena.Memory, cards: cards, objects: p.Size, far: far}
			array := m.Push(m.NewLongs(p.Size * int(roomWords)))
			for left := p.Ops; left > 0; left -= epochOps {
				ops := int(min(left, epochOps))
				z.enter(array.Get(), rng)
				sum = Mix(sum, walk(z, rng, ops))
				w.Machine.Work(sched.Load, ops*loadsPerStore)
				m.Poll()
			}
			w.Count("barrier-slow-paths", z.slowPaths)
			return sum
		}}, p.CheckSize(neighbours, 1<<24)
	},
}

const (
	loadsPerStore              = 14      // As Yang et al. counted in Java programs.
	epochOps                   = 1 << 16 // Stores between two imagined collections, which clear the records.
	roomWords     region.Words = 2       // A header and two references.
	neighbours                 = 16
	zoneShift                  = 10 // A zone, or a region, is 8 KiB.
	youngShare                 = 4  // The last quarter of the objects is the nursery.
)

// maze is objects with two references each, and what barriers record of them.
type maze struct {
	mem          region.Memory
	cards        remset.CardTable
	objects      int
	far          chance
	first, young region.Ref
	colour       region.Slot // The bits that a read barrier looks at.
	log          [1024]region.Addr
	slowPaths    int64
}

// enter begins an epoch. It lays the objects out anew, since their array may have moved.
func (z *maze) enter(array region.Ref, rng *Rng) {
	z.first, z.colour = array.Plus(2), 1<<31
	z.young = z.room(z.objects - z.objects/youngShare)
	z.cards.Set(region.Span{Start: z.first, End: z.room(z.objects)}, remset.Clean)
	for i := range z.objects {
		z.mem.SetHeader(z.room(i), 0)
		z.mem.SetSlot(z.room(i).Field(left), z.room(rng.Below(z.objects)).Slot())
		z.mem.SetSlot(z.room(i).Field(right), z.room(rng.Below(z.objects)).Slot())
	}
}

func (z *maze) room(i int) region.Ref { return z.first.Plus(region.Words(i) * roomWords) }

//go:noinline
func (z *maze) record(slot region.Addr) {
	z.log[uint(z.slowPaths)%uint(len(z.log))] = slot
	z.slowPaths++
}

type barrierKind interface {
	[noBarrier]byte | [cardBarrier]byte | [testedCardBarrier]byte | [objectBarrier]byte | [boundaryBarrier]byte |
		[zoneBarrier]byte | [fencedG1Barrier]byte | [twoTableG1Barrier]byte | [maskingRead]byte | [testingRead]byte
}

// walk follows a random path from a random object, and then stores into that object.
func walk[Kind barrierKind](z *maze, rng *Rng, ops int) (sum int64) {
	var kind Kind
	mem, colour := z.mem, z.colour
	for range ops {
		from, path := rng.Below(z.objects), uint64(rng.Next())
		holder := z.room(from)
		at := holder
		for range loadsPerStore {
			slot := at.Field(region.Field(path & 1))
			loaded := mem.Slot(slot)
			switch len(kind) {
			case maskingRead:
				loaded &^= colour
			case testingRead:
				if loaded&colour != 0 {
					z.record(slot)
				}
			}
			at, path = region.Ref(loaded), path>>1
		}
		sum += int64(at - z.first)

		to, anywhere := min(from^int(path>>1%neighbours), z.objects-1), rng.Below(z.objects)
		if chance(path>>16&(1<<32-1)) < z.far {
			to = anywhere
		}
		slot, value := holder.Field(region.Field(path&1)), z.room(to)
		mem.SetSlot(slot, value.Slot())
		switch len(kind) {
		case cardBarrier:
			z.cards.Mark(slot, remset.Dirty)
		case testedCardBarrier:
			if !z.cards.Marked(slot) {
				z.cards.Mark(slot, remset.Dirty)
				z.slowPaths++
			}
		case objectBarrier:
			if mem.Header(holder) == 0 {
				mem.SetHeader(holder, 1)
				z.record(slot)
			}
		case boundaryBarrier:
			if holder < z.young && value >= z.young {
				z.record(slot)
			}
		case zoneBarrier:
			if (holder^value)>>zoneShift != 0 {
				z.record(slot)
			}
		case fencedG1Barrier:
			if (holder^value)>>zoneShift != 0 && value != region.Nil {
				if region.Fence(); !z.cards.Marked(slot) {
					z.cards.Mark(slot, remset.Dirty)
					z.record(slot)
				}
			}
		case twoTableG1Barrier:
			if (holder^value)>>zoneShift != 0 && value != region.Nil && !z.cards.Marked(slot) {
				z.cards.Mark(slot, remset.Dirty)
				z.slowPaths++
			}
		}
	}
	return sum
}
