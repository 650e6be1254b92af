package generation

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/region"
)

// Stress returns stress values for Options.
func Stress(heap region.Bytes, pick func(int) int) map[string]string {
	d, options := kit.Dice(pick), PolicyStress(heap, pick)
	options[pretenureSize.Name] = d.Of("0", "0", "24", "512")
	options[adaptiveTenuring.Name] = d.Of("true", "true", "false")
	return options
}

// PolicyStress returns stress values for PolicyOptions.
func PolicyStress(heap region.Bytes, pick func(int) int) map[string]string {
	d := kit.Dice(pick)
	options := d.Buffers()
	options["MaxNewSize"] = d.Part(heap, 2, 4, 8)
	options["SurvivorRatio"] = d.Of("1", "4")
	options["MaxTenuringThreshold"] = d.Of("0", "0", "1", "3")
	options["PromotedPadding"] = d.Of("0", "3")
	options["MarkStackSize"] = d.Of("2", "8", "1000")
	return options
}
