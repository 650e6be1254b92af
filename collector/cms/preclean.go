package cms

import (
	"time"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// stepCards is how much of old a step of precleaning looks at: some microseconds if all are dirty.
const stepCards = 128

// round is one round of precleaning: passes over the mod-union table while they
// pay, and then one over the card table.
type round struct {
	*heap
	rest           region.Span // Of this pass.
	passes         int
	onCards        bool
	cards, earlier int // In this pass and the last.
	total          int
}

func (h *heap) newRound() *round { return &round{heap: h, rest: h.old.Span} }

// step does a little of the round, and reports whether it is over.
func (r *round) step(work *mutator.Work) bool {
	if !r.marker.Step(r.cycles.Background, r.concurrent, work) {
		return false
	}
	if r.rest.Empty() {
		if r.onCards {
			return true
		}
		r.passes++
		r.onCards = !r.precleaning.anotherPass(r.passes, r.cards, r.earlier)
		r.rest, r.cards, r.earlier = r.old.Span, 0, r.cards
	}
	var piece region.Span
	piece, r.rest = r.rest.Cut(stepCards * remset.CardWords)
	r.old.Lock.Lock()
	defer r.old.Lock.Unlock()
	var cards int
	if r.onCards {
		cards = r.rescanDirty(0, piece)
	} else {
		cards = r.rescanModUnion(0, piece)
	}
	r.cards, r.total, work.Cards = r.cards+cards, r.total+cards, work.Cards+int64(cards)
	return false
}

func (h *heap) edenPercent() int { return int(100 * h.Eden.Used().Bytes() / h.Eden.Bytes()) }

func (h *heap) preclean() bool {
	p := &h.precleaning
	if !p.enabled {
		return true
	}
	h.sampling = h.edenPercent() < p.penetration/p.samplingRatio
	return h.cycles.Phase("concurrent-preclean", h.newRound().step)
}

// napSlice is how often a sleeping precleaner looks at eden, which can fill in less than one of HotSpot's sleeps.
const napSlice = time.Millisecond

func (h *heap) abortablePreclean() bool {
	p, machine := &h.precleaning, h.world.Machine
	if !p.enabled || h.Eden.Used().Bytes() <= p.edenThreshold {
		return true
	}
	start, rounds, current := machine.Now(), 0, h.newRound()
	var wake time.Duration
	return h.cycles.Phase("concurrent-abortable-preclean", func(work *mutator.Work) bool {
		now := machine.Now()
		if reason := p.abort(h.sampling, h.edenPercent(), now-start, rounds); reason != "" {
			h.world.Log.Info("precleaning ends: "+reason, zap.Int("rounds", rounds))
			return true
		}
		if now < wake {
			h.cycles.Sleep(min(napSlice, wake-now))
		} else if current.step(work) {
			if current.total < p.leastWork {
				wake = now + p.wait
			}
			rounds, current = rounds+1, h.newRound()
		}
		return false
	})
}
