package workload

import (
	"fmt"
	"math/bits"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

var (
	itemsPerRequest = option.Int("ItemsPerRequest", 16, 0, 1<<20, "Items that a request allocates")
	payloadMin      = option.Size("PayloadMinBytes", 16, 1, 64*region.MiB, "The least payload of an item").
			Derived("16, or PayloadMaxBytes if that is less")
	payloadMax = option.Size("PayloadMaxBytes", 256, 1, 64*region.MiB, "The greatest payload of an item; each doubling of size is about as likely").
			Derived("256, or PayloadMinBytes if that is more")
	survivalPercent = option.Float("SurvivalPercent", 5, 0, 100, "Items that outlive their request, each in place of a live one")
	lifetime        = option.Choice("Lifetime", "The distribution of the survivors' lifetimes", "exponential", "fixed", "bimodal", "heavy-tailed")
	mutationRate    = option.Float("MutationsPerRequest", 1, 0, 1<<20, "Live items that a request links anew")
	sharedPercent   = option.Float("SharedPercent", 0, 0, 100, "Links that may lead to any mutator's items, of those that lead to no popular one")
	popularItems    = option.Int("PopularItems", 8, 1, 1<<20, "Immortal items that all mutators know")
	popularPercent  = option.Float("PopularPercent", 0, 0, 100, "Links that lead to a popular item")
	computeSteps    = option.Int("ComputePerRequest", 0, 0, 1<<30, "Steps of arithmetic, about a nanosecond each, in a request")
)

// Synthetic serves requests whose every trait has a dial. An item is a node, a
// payload of bytes and a link to another item. Each mutator keeps a table of live
// items, and a survivor takes the place of one, so the live size is steady and the
// choice of the place gives the distribution of lifetimes.
var Synthetic = Spec{
	Name:     "synthetic",
	Summary:  "requests with dials for sizes, lifetimes, mutation, sharing and compute; size is the live items",
	Tiny:     Case{2, 20, 40, 16 * region.MiB},
	Small:    Case{2, 15_000, 60_000, 16 * region.MiB},
	Standard: Case{1, 500_000, 1_500_000, 192 * region.MiB},
	Options: option.List{
		itemsPerRequest.Info, payloadMin.Info, payloadMax.Info, survivalPercent.Info, lifetime.Info, mutationRate.Info,
		sharedPercent.Info, popularItems.Info, popularPercent.Info, computeSteps.Info, ArrivalRate.Info,
	},
	New: func(w *mutator.World, p Params) (Program, error) {
		o, item := w.Options, w.Define("Item", mutator.Layout{Refs: 2, Longs: 1})
		most := payloadMax.In(o)
		least := payloadMin.Or(o, min(16, most))
		if most = payloadMax.Or(o, max(most, least)); least > most {
			return Program{}, fmt.Errorf("%s (%v) is more than %s (%v)", payloadMin.Name, least, payloadMax.Name, most)
		}
		s := &synthetic{
			Params: p, item: item, place: item.Long(0), least: int(least), most: int(most),
			items: itemsPerRequest.In(o), popularItems: popularItems.In(o), compute: computeSteps.In(o),
			survival: chanceOf(survivalPercent.In(o)), shared: chanceOf(sharedPercent.In(o)), popular: chanceOf(popularPercent.In(o)),
			victim: victims(p.Size)[lifetime.In(o)], mutations: mutationRate.In(o), rate: RatePerMutator(w),
		}
		return Program{Setup: s.build, Body: s.serve}, p.CheckSize(1, maxCount)
	},
}

// chance is a probability, in units of 2^-32.
type chance uint64

func chanceOf(percent float64) chance { return chance(percent / 100 * (1 << 32)) }

func (c chance) befalls(rng *Rng) bool { return c > 0 && chance(rng.Next())>>32 < c }

// victims returns, by distribution, the place in a table of size that the nth survivor takes.
// The mean lifetime is always size survivors.
func victims(size int) map[string]func(rng *Rng, n int) int {
	return map[string]func(*Rng, int) int{
		"exponential": func(rng *Rng, _ int) int { return rng.Below(size) },
		"fixed":       func(_ *Rng, n int) int { return n % size },
		"bimodal": func(rng *Rng, _ int) int { // Nine survivors in ten share a tenth of the table.
			if brief := size / 10; rng.Below(10) == 0 || brief == 0 {
				return brief + rng.Below(size-brief)
			}
			return rng.Below(size / 10)
		},
		"heavy-tailed": func(rng *Rng, _ int) int { return rng.Below(rng.Below(rng.Below(size)+1) + 1) },
	}
}

// The reference fields of an item.
const (
	itemLink mutator.Field = iota
	itemPayload
)

type synthetic struct {
	Params
	item *mutator.Class
	// place is an item's index in its table. It is all that other mutators read, since
	// they cannot know whether the item has been replaced.
	place                        mutator.LongField
	least, most                  int
	items, popularItems, compute int
	survival, shared, popular    chance
	victim                       func(*Rng, int) int
	mutations, rate              float64
	// tables holds a table for each mutator, and then that of the popular items.
	tables *mutator.Handle
}

func (s *synthetic) table(m *mutator.Mutator, index int) mutator.Ref {
	return m.LoadAt(s.tables.Get(), index)
}

// length picks one of the doublings from least to most, and then a length within it.
func (s *synthetic) length(rng *Rng) int {
	if s.least == s.most {
		return s.least
	}
	doublings := bits.Len(uint((s.most - 1) / s.least))
	low := s.least << rng.Below(doublings)
	return low + rng.Below(min(2*low, s.most)-low+1)
}

func (s *synthetic) newItem(m *mutator.Mutator, rng *Rng, tag int64) mutator.Ref {
	m.Push(newBlob(m, s.length(rng), tag))
	item := m.New(s.item)
	m.Store(item, itemPayload, m.Pop())
	return item
}

func (s *synthetic) build(m *mutator.Mutator) {
	rng := NewRng(s.Seed, s.Mutators)
	s.tables = m.NewHandle(mutator.StaticRoot, m.NewRefs(s.Mutators+1))
	for index := s.Mutators; index >= 0; index-- {
		size := s.Size
		if index == s.Mutators {
			size = s.popularItems
		}
		table := m.NewRefs(size)
		m.StoreAt(s.tables.Get(), index, table)
		for place := range size {
			item := s.newItem(m, rng, int64(place))
			m.SetLong(item, s.place, int64(place))
			m.StoreAt(s.table(m, index), place, item)
		}
	}
	for index := range s.Mutators {
		for place := range s.Size {
			m.Store(m.LoadAt(s.table(m, index), place), itemLink, s.target(m, index, rng))
			m.Poll()
		}
	}
}

// target picks where a link of one mutator's leads.
func (s *synthetic) target(m *mutator.Mutator, index int, rng *Rng) mutator.Ref {
	if s.popular.befalls(rng) {
		return m.LoadAt(s.table(m, s.Mutators), rng.Below(s.popularItems))
	}
	if s.shared.befalls(rng) {
		index = rng.Below(s.Mutators)
	}
	return m.LoadAt(s.table(m, index), rng.Below(s.Size))
}

func (s *synthetic) serve(m *mutator.Mutator, index int, rng *Rng) (sum int64) {
	transient, survivors, mutationsOwed := m.Push(mutator.Nil), 0, 0.0
	m.BeginRequests(s.rate)
	for op := range s.Ops {
		m.AwaitRequest()
		for range s.items {
			item := s.newItem(m, rng, op)
			if s.survival.befalls(rng) {
				sum = Mix(sum, s.keep(m, index, rng, item, s.victim(rng, survivors)))
				survivors++
			} else {
				m.Store(item, itemLink, transient.Get())
				transient.Set(item)
			}
		}
		for mutationsOwed += s.mutations; mutationsOwed >= 1; mutationsOwed-- {
			item := m.LoadAt(s.table(m, index), rng.Below(s.Size))
			sum = Mix(sum, m.Long(m.Load(item, itemLink), s.place))
			m.Store(item, itemLink, s.target(m, index, rng))
			m.Poll()
		}
		compute(m, s.compute)
		for ; transient.Get() != mutator.Nil; transient.Set(m.Load(transient.Get(), itemLink)) {
			sum = Mix(sum, digest(m, m.Load(transient.Get(), itemPayload)))
			m.Poll()
		}
		m.Poll()
		m.Served()
	}
	return sum
}

// keep puts item in a mutator's table, and returns a digest of the one that it replaces.
// That one is emptied, so a link to it keeps only its node alive.
func (s *synthetic) keep(m *mutator.Mutator, index int, rng *Rng, item mutator.Ref, place int) int64 {
	m.SetLong(item, s.place, int64(place))
	m.Store(item, itemLink, s.target(m, index, rng))
	old := m.LoadAt(s.table(m, index), place)
	m.StoreAt(s.table(m, index), place, item)
	sum := digest(m, m.Load(old, itemPayload))
	m.Store(old, itemLink, mutator.Nil)
	m.Store(old, itemPayload, mutator.Nil)
	return sum
}
