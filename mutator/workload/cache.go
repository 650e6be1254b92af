package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// Cache is an LRU cache that serves requests with skewed keys.
var Cache = Spec{
	Name:     "cache",
	Summary:  "an LRU cache that serves requests with skewed keys; size is its entries",
	Tiny:     Case{2, 20, 100, 16 * region.MiB},
	Small:    Case{2, 8000, 200_000, 16 * region.MiB},
	Standard: Case{1, 300_000, 4_000_000, 192 * region.MiB},
	Options:  option.List{ArrivalRate.Info},
	New: func(w *mutator.World, p Params) (Program, error) {
		entry, cell := w.Define("Entry", mutator.Layout{Refs: 4, Ints: 1}), defineCells(w)
		rate := RatePerMutator(w)
		return Program{Body: func(m *mutator.Mutator, _ int, rng *Rng) int64 {
			return (&cache{Mutator: m, rng: rng, entry: entry, key: entry.Int(0), cell: cell, size: p.Size}).run(p.Ops, rate)
		}}, p.CheckSize(1, maxCount)
	},
}

// The reference fields of an entry.
const (
	chain mutator.Field = iota
	newer
	older
	content
)

type cache struct {
	*mutator.Mutator
	rng           *Rng
	entry         *mutator.Class
	key           mutator.IntField
	cell          cells
	size, entries int
	buckets, ring mutator.Root
}

func (c *cache) run(ops int64, rate float64) (sum int64) {
	m := c.Mutator
	c.buckets = m.Push(m.NewRefs(c.size))
	c.ring = m.Push(m.New(c.entry))
	m.Store(c.ring.Get(), older, c.ring.Get())
	m.Store(c.ring.Get(), newer, c.ring.Get())
	m.BeginRequests(rate)
	for op := range ops {
		m.AwaitRequest()
		entry := c.fetch(int32(c.rng.Below(c.rng.Below(4*c.size)+1)), op)
		ring := c.ring.Get()
		m.Store(entry, older, m.Load(ring, older))
		m.Store(entry, newer, ring)
		m.Store(m.Load(ring, older), newer, entry)
		m.Store(ring, older, entry)
		sum = c.reply(sum, digest(m, m.Load(entry, content)))
		m.Served()
	}
	return sum
}

func (c *cache) bucket(key int32) int { return int(key % int32(c.size)) }

// fetch returns the entry for key, which is out of the ring.
func (c *cache) fetch(key int32, op int64) mutator.Ref {
	m, bucket := c.Mutator, c.bucket(key)
	for entry := m.LoadAt(c.buckets.Get(), bucket); entry != mutator.Nil; entry = m.Load(entry, chain) {
		if m.Int(entry, c.key) == key {
			c.leaveRing(entry)
			return entry
		}
	}
	if c.entries == c.size {
		c.evict(m.Load(c.ring.Get(), newer))
	} else {
		c.entries++
	}
	m.Push(newBlob(m, 16+c.rng.Below(240), op))
	entry := m.New(c.entry)
	m.SetInt(entry, c.key, key)
	m.Store(entry, content, m.Pop())
	m.Store(entry, chain, m.LoadAt(c.buckets.Get(), bucket))
	m.StoreAt(c.buckets.Get(), bucket, entry)
	return entry
}

func (c *cache) leaveRing(entry mutator.Ref) {
	m := c.Mutator
	before, after := m.Load(entry, older), m.Load(entry, newer)
	m.Store(before, newer, after)
	m.Store(after, older, before)
}

func (c *cache) evict(victim mutator.Ref) {
	m := c.Mutator
	c.leaveRing(victim)
	bucket := c.bucket(m.Int(victim, c.key))
	before := m.LoadAt(c.buckets.Get(), bucket)
	if before == victim {
		m.StoreAt(c.buckets.Get(), bucket, m.Load(victim, chain))
		return
	}
	for m.Load(before, chain) != victim {
		before = m.Load(before, chain)
	}
	m.Store(before, chain, m.Load(victim, chain))
}

func (c *cache) reply(sum, digest int64) int64 {
	m := c.Mutator
	list := m.Push(mutator.Nil)
	for i := 8 + c.rng.Below(16); i > 0; i-- {
		cell := m.New(c.cell.Class)
		m.Store(cell, next, list.Get())
		m.SetLong(cell, c.cell.value, digest+int64(i))
		list.Set(cell)
	}
	for cell := m.Pop(); cell != mutator.Nil; cell = m.Load(cell, next) {
		sum = Mix(sum, m.Long(cell, c.cell.value))
	}
	return sum
}
