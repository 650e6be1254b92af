package mutator

import (
	"slices"
	"sync/atomic"

	"github.com/gcrig/gcrig/sched"
)

// monitors lists the objects that are locked. It takes no bits of their headers, which are the collector's.
type monitors struct {
	lock     *sched.Mutex
	held     []monitor
	releases atomic.Int64
	released *sched.Signal
}

type monitor struct {
	obj   *Handle
	owner *Mutator
}

func (t *monitors) init(machine *sched.Machine) {
	t.lock, t.released = machine.NewMutex("the monitor table"), machine.NewSignal("a monitor")
}

// Synchronised runs body with the monitor of obj held, as a block in Java
// can. A mutator may hold a monitor several times. Meanwhile the object is a root,
// which body can read through held. It is a safepoint.
func (m *Mutator) Synchronised(obj Ref, body func(held *Handle)) {
	if obj == Nil {
		panic("nil has no monitor")
	}
	t, held := &m.world.monitors, m.NewHandle(MonitorRoot, obj)
	for {
		seen := t.releases.Load()
		if t.enter(monitor{held, m}) {
			break
		}
		m.Block(func() { t.released.Await(func() bool { return t.releases.Load() != seen }) })
	}
	defer func() {
		t.exit(monitor{held, m})
		m.Release(held)
	}()
	body(held)
}

func (t *monitors) enter(wanted monitor) bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	obj := wanted.obj.Get()
	if slices.ContainsFunc(t.held, func(other monitor) bool { return other.owner != wanted.owner && other.obj.Get() == obj }) {
		return false
	}
	t.held = append(t.held, wanted)
	return true
}

func (t *monitors) exit(held monitor) {
	t.lock.Lock()
	i := slices.Index(t.held, held)
	t.held = slices.Delete(t.held, i, i+1)
	t.lock.Unlock()
	t.releases.Add(1)
	t.released.Notify()
}
