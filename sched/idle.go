package sched

import "time"

// timerSlack is how late Go's timers may fire on a quiet machine.
const timerSlack = 2 * time.Millisecond

// IdleUntil returns when the clock reaches due, and on time: a real thread polls
// for the last stretch, giving way to any other. The wait is left out of the
// mutators' processor time. Nothing should notify s.
func (s *Signal) IdleUntil(due time.Duration) {
	m, start := s.machine, s.machine.threadCPU()
	defer func() { m.cpu[Mutator].Add(int64(start - m.threadCPU())) }()
	for left := due - m.Now(); left > 0; left = due - m.Now() {
		switch {
		case m.sim != nil:
			s.AwaitFor(left, func() bool { return false })
		case left > timerSlack:
			s.AwaitFor(left-timerSlack, func() bool { return false })
		default:
			m.unwindIfHalted()
			relax()
		}
	}
}
