package kit

import (
	"fmt"

	"github.com/gcrig/gcrig/region"
)

// Dice chooses option values for a Spec's Stress.
type Dice func(n int) int

// Of returns one of values.
func (d Dice) Of(values ...string) string { return values[d(len(values))] }

// Part returns size divided by one of divisors.
func (d Dice) Part(size region.Bytes, divisors ...region.Bytes) string {
	return fmt.Sprint(int64(size / divisors[d(len(divisors))]))
}

// Buffers returns stress values for AllocatorOptions: tiny buffers, or none.
func (d Dice) Buffers() map[string]string {
	if d(5) == 0 {
		return map[string]string{"UseTLAB": "false"}
	}
	return map[string]string{"MinTLABSize": d.Of("32", "128", "512")}
}
