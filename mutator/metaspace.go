package mutator

import (
	"fmt"
	"strings"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// MaxMetadata bounds the metaspace when no option does.
const MaxMetadata = 1024 * region.GiB

// The options of the metaspace that other flags stand for.
var (
	ClassUnloading      = option.Bool("ClassUnloading", true, "Unload the classes of dead loaders; -Xnoclassgc turns it off")
	TraceClassLoading   = option.Bool("TraceClassLoading", false, "Print each class that is loaded; -verbose:class turns it on")
	TraceClassUnloading = option.Bool("TraceClassUnloading", false, "Print each class that is unloaded; -verbose:class turns it on")
)

var (
	metaspaceSize         = option.Size("MetaspaceSize", 21*region.MiB, 0, MaxMetadata, "The committed class metadata that first causes a collection")
	maxMetaspaceSize      = option.Size("MaxMetaspaceSize", MaxMetadata, granuleBytes, MaxMetadata, "The most class metadata that may be committed")
	minMetaspaceFreeRatio = option.Int("MinMetaspaceFreeRatio", 40, 0, 99, "The metaspace threshold rises to leave this share free after a collection")
	maxMetaspaceFreeRatio = option.Percent("MaxMetaspaceFreeRatio", 70, "The metaspace threshold falls if a collection leaves more than this share free")
	minMetaspaceExpansion = option.Size("MinMetaspaceExpansion", 320*region.KiB, 0, MaxMetadata, "The least step of the metaspace threshold")
	maxMetaspaceExpansion = option.Size("MaxMetaspaceExpansion", 5312*region.KiB, 0, MaxMetadata, "Its step for a request that the least does not cover")
)

func metaspaceOptions() option.List {
	return option.List{
		ClassUnloading.Info, TraceClassLoading.Info, TraceClassUnloading.Info, metaspaceSize.Info, maxMetaspaceSize.Info,
		minMetaspaceFreeRatio.Info, maxMetaspaceFreeRatio.Info, minMetaspaceExpansion.Info, maxMetaspaceExpansion.Info,
	}
}

// MetadataThreshold is the cause of a collection that the metaspace asked for.
const MetadataThreshold Cause = "metadata-gc-threshold"

// The counters of the metaspace.
const (
	ClassesLoaded   = "classes-loaded"
	ClassesUnloaded = "classes-unloaded"
	MetaspacePeak   = "metaspace-peak-bytes"
)

const metaspaceFull = "the metaspace is full"

// InMetaspace reports whether it was the metaspace that ran out, and not the heap.
func (e *OutOfMemory) InMetaspace() bool { return strings.HasPrefix(e.Reason, metaspaceFull) }

// thresholdPolicy is HotSpot's choice of how much may be committed before the next collection.
type thresholdPolicy struct {
	threshold, least, most region.Bytes
	minFree, maxFree       region.Bytes // In percent.
	smallStep, largeStep   region.Bytes
	shrinking              region.Bytes // The percentage of an excess that the next collection takes off.
}

// collected moves the threshold after a collection that could unload classes.
func (p *thresholdPolicy) collected(committed region.Bytes) {
	leaving := func(free region.Bytes) region.Bytes {
		if free == 100 {
			return p.most
		}
		return min(max(committed*100/(100-free), p.least), p.most)
	}
	share := p.shrinking
	p.shrinking = 0
	if lack := roundUp(leaving(p.minFree)-p.threshold, granuleBytes); lack > 0 {
		if lack >= p.smallStep {
			p.threshold = min(p.threshold+lack, p.most)
		}
	} else if excess := p.threshold - leaving(p.maxFree); excess > 0 {
		p.shrinking = min(max(4*share, 10), 100)
		if cut := excess * share / 100 / granuleBytes * granuleBytes; cut >= p.smallStep {
			p.threshold -= cut
		}
	}
}

// expand lets through a request that a collection made no room for.
func (p *thresholdPolicy) expand(committed, request region.Bytes) {
	step := roundUp(request, granuleBytes)
	switch {
	case step <= p.smallStep:
		step = p.smallStep
	case step <= p.largeStep:
		step = p.largeStep
	default:
		step += p.smallStep
	}
	p.threshold = min(max(p.threshold, committed)+step, p.most)
}

// Metaspace holds the metadata of classes, outside the arena. The reference table's lock guards it.
type Metaspace struct {
	world                        *World
	pool                         chunkPool
	policy                       thresholdPolicy
	used, peak                   region.Bytes
	loaderClass                  *Class
	loaders                      []*loaderData // By number; nil once unloaded.
	freeNumbers                  []int32
	made, unloaded               int // Loaders.
	collecting                   bool
	unloading                    bool
	traceLoading, traceUnloading bool
}

// UseMetaspace lets a program load classes, and reads the options of that. Call it once, before Run.
func (w *World) UseMetaspace() (*Metaspace, error) {
	o := w.Options
	most := maxMetaspaceSize.In(o)
	p := thresholdPolicy{
		least: metaspaceSize.Or(o, min(metaspaceSize.In(o), most)), most: most,
		minFree: region.Bytes(minMetaspaceFreeRatio.In(o)), maxFree: region.Bytes(maxMetaspaceFreeRatio.In(o)),
		smallStep: minMetaspaceExpansion.In(o), largeStep: maxMetaspaceExpansion.In(o),
	}
	switch p.threshold = p.least; {
	case p.least > most:
		return nil, fmt.Errorf("MetaspaceSize is %v: it cannot be above MaxMetaspaceSize, %v", p.least, most)
	case p.minFree > p.maxFree:
		return nil, fmt.Errorf("MinMetaspaceFreeRatio is %d: it cannot be above MaxMetaspaceFreeRatio, %d", p.minFree, p.maxFree)
	}
	w.metaspace = &Metaspace{
		world: w, policy: p, loaderClass: w.Define("ClassLoader", Layout{Refs: 1, Ints: 1, Longs: 1}),
		unloading: ClassUnloading.In(o), traceLoading: TraceClassLoading.In(o), traceUnloading: TraceClassUnloading.In(o),
	}
	return w.metaspace, nil
}

// Usage returns what classes use, what is committed for them, and how much that
// may be before a collection. The world must be stopped.
func (s *Metaspace) Usage() (used, committed, threshold region.Bytes) {
	return s.used, s.pool.committed, s.policy.threshold
}

// allocate finds room for a class, with ever stronger remedies. It is a safepoint.
func (s *Metaspace) allocate(m *Mutator, loader *loaderData, file ClassFile) {
	w, r := s.world, &s.world.references
	unlocked := func(f func()) {
		r.lock.Unlock()
		f()
		r.lock.Lock()
	}
	r.lock.Lock()
	placed := s.place(loader, file, false)
	if !placed && !s.collecting { // A mutator that finds another collecting only raises the threshold.
		w.Log.Info("collection requested: the metaspace is at its threshold",
			zap.Int64("committed_bytes", int64(s.pool.committed)), zap.Int64("threshold_bytes", int64(s.policy.threshold)))
		s.collecting = true
		unlocked(func() { w.collector.Collect(m, MetadataThreshold) })
		s.collecting = false
	}
	// Other mutators may take what a last ditch frees, so only one that frees nothing is final.
	for unloaded := -1; !placed; {
		if placed = s.place(loader, file, true); placed || unloaded == s.unloaded {
			break
		}
		unloaded = s.unloaded
		r.softPolicy.suspended.Add(1)
		unlocked(func() { w.collector.Collect(m, LastDitch) })
		r.softPolicy.suspended.Add(-1)
	}
	r.lock.Unlock()
	if !placed {
		panic(&OutOfMemory{fmt.Sprintf("%s: no room for a class of %d bytes within MaxMetaspaceSize=%v", metaspaceFull, file.Metadata, s.policy.most)})
	}
}

// place bumps through the loader's latest chunk, or takes another.
func (s *Metaspace) place(loader *loaderData, file ClassFile, mayExpand bool) bool {
	size := roundUp(file.Metadata, 8)
	if size > loader.room {
		wanted := chunkSize(len(loader.chunks), size)
		c, ok := s.pool.take(wanted, s.policy.threshold)
		if !ok && mayExpand && s.pool.committed+max(wanted, granuleBytes) <= s.policy.most {
			s.policy.expand(s.pool.committed, wanted)
			c, ok = s.pool.take(wanted, s.policy.threshold)
		}
		if !ok {
			return false
		}
		loader.chunks, loader.room = append(loader.chunks, c), c.size
		if s.pool.committed > s.peak {
			s.world.Count(MetaspacePeak, int64(s.pool.committed-s.peak))
			s.peak = s.pool.committed
		}
	}
	loader.room -= size
	loader.used += size
	loader.classes = append(loader.classes, file.Name)
	s.used += size
	s.world.Count(ClassesLoaded, 1)
	if s.traceLoading {
		s.trace("load", file.Name, loader)
	}
	return true
}

// unload frees all of a dead loader's chunks at once.
func (s *Metaspace) unload(loader *loaderData) {
	for _, c := range loader.chunks {
		s.pool.give(c)
	}
	s.used -= loader.used
	s.unloaded++
	s.loaders[loader.number], s.freeNumbers = nil, append(s.freeNumbers, loader.number)
	s.world.Count(ClassesUnloaded, int64(len(loader.classes)))
	if s.traceUnloading {
		for _, name := range loader.classes {
			s.trace("unload", name, loader)
		}
	}
}

func (s *Metaspace) trace(event, class string, loader *loaderData) {
	s.world.ClassLog = append(s.world.ClassLog, fmt.Sprintf("[class,%s] %s of loader %d", event, class, loader.serial))
}

func (s *Metaspace) resize() {
	before := s.policy.threshold
	if s.policy.collected(s.pool.committed); s.policy.threshold != before {
		s.world.Log.Info("metaspace threshold set by what is left committed",
			zap.Int64("committed_bytes", int64(s.pool.committed)), zap.Int64("threshold_bytes", int64(s.policy.threshold)))
	}
}
