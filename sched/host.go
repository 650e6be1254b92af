package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// hostCores is read before any Machine raises GOMAXPROCS. It respects a container's limit.
var hostCores = sync.OnceValue(func() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) })

// host runs threads on the operating system's.
type host struct {
	epoch   time.Time
	skipped atomic.Int64 // Nanoseconds left out by Unclocked.
	ended   atomic.Int64 // The clock's last reading, once it has stopped.
	halted  chan struct{}
	running sync.WaitGroup

	mu      sync.Mutex
	started bool
	early   []func() // Threads made before run.
	threads int
	signals []*Signal
}

// Real returns a machine with this computer's threads and clock.
func Real() *Machine {
	hostCores()
	return &Machine{real: &host{halted: make(chan struct{})}}
}

func (h *host) now() time.Duration {
	if h.epoch.IsZero() {
		return 0
	}
	if ended := h.ended.Load(); ended != 0 {
		return time.Duration(ended)
	}
	return time.Since(h.epoch) - time.Duration(h.skipped.Load())
}

func (h *host) spawn(body func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// With fewer Ps than threads, Go's 10 ms time slices would show up as pauses.
	if h.threads++; runtime.GOMAXPROCS(0) <= h.threads {
		runtime.GOMAXPROCS(2 * h.threads)
	}
	if h.started {
		h.start(body)
	} else {
		h.early = append(h.early, body)
	}
}

func (h *host) start(body func()) {
	h.running.Go(func() {
		runtime.LockOSThread() // Never unlocked, so the thread and its CPU clock end with body.
		body()
	})
}

func (h *host) run() {
	h.mu.Lock()
	h.started, h.epoch = true, time.Now()
	for _, body := range h.early {
		h.start(body)
	}
	h.mu.Unlock()

	<-h.halted
	end := h.now()
	h.mu.Lock()
	for _, s := range h.signals {
		s.broadcast()
	}
	h.mu.Unlock()
	h.running.Wait()
	h.ended.Store(int64(end))
}
