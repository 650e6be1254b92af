package immix

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

const (
	leastBlock, usualBlock = 256, 32 * region.KiB
	leastLine, usualLine   = 16, 128
	// A default block is small enough for the heap to have this many, and this many for each thread.
	leastBlocks, blocksPerThread = 64, 8
)

const leastLive, mostHoles = "least-live", "most-holes"

var (
	blockSize = option.Size("ImmixBlockSize", 0, leastBlock, region.MiB, "The size of a block, a power of two; an object of a quarter of it is large").
			Derived("32k, or less to give 64 blocks and 8 a thread")
	lineSize = option.Size("ImmixLineSize", 0, leastLine, 4*region.KiB, "The size of a line, a power of two").
			Derived("128, or less to give 16 lines a block")
	lineMarks         = option.Bool("ImmixLineMarks", true, "Mark lines and reuse holes; if not, only wholly free blocks are reused")
	conservativeLines = option.Bool("ImmixConservativeLines", true, "A small object marks only its first line, and each hole gives up a line for that")
	useOverflow       = option.Bool("ImmixOverflow", true, "An object longer than a line that misses its hole goes to a second allocator")
	defragment        = option.Bool("ImmixDefrag", true, "Copy objects out of fragmented blocks while marking")
	headroomPercent   = option.Float("ImmixHeadroomPercent", 2.5, 0, 50, "The share of blocks kept free to copy into").
				Derived("2.5, and more while dead space within lines keeps the heap full")
	defragFreePercent = option.Percent("ImmixDefragFreePercent", 10, "A collection that leaves mutators less of the heap makes the next one defragment")
	ranking           = option.Choice("ImmixDefragRanking", "Which blocks are emptied first", mostHoles, leastLive)
	slideBlocks       = option.Bool("ImmixSlideBlocks", true, "Move whole blocks together when the free ones are enough for an object but lie apart")
	sticky            = option.Bool("ImmixSticky", false, "Be generational: most collections keep the marks, and trace only new objects")
	nurserySize       = option.Size("ImmixNurserySize", 32*region.MiB, leastBlock, region.MaxHeap, "The most that is allocated between young collections")
	copyYoung         = option.Bool("ImmixCopyYoung", true, "A young collection copies its survivors while there is room")
)

func options() option.List {
	return append(kit.OverheadOptions(), kit.ParallelGCThreads.Info,
		blockSize.Info, lineSize.Info, lineMarks.Info, conservativeLines.Info, useOverflow.Info, defragment.Info,
		headroomPercent.Info, defragFreePercent.Info, ranking.Info, slideBlocks.Info, sticky.Info, nurserySize.Info, copyYoung.Info)
}

// settings is the options in force.
type settings struct {
	blocks, lines, pages region.Grid  // Large objects take whole pages.
	large                region.Words // The least size of a large object.
	leastHeadroom        int          // In blocks.
	defragBelow, nursery region.Words
	order                string // Of candidates.

	conservative, overflow, defrag, slide, sticky, copyYoung, growHeadroom bool
}

func readSettings(o *option.Set, heap region.Bytes, threads int) (settings, error) {
	share := max(heap/region.Bytes(max(leastBlocks, blocksPerThread*threads)), leastBlock)
	block := blockSize.Or(o, min(usualBlock, 1<<(bits.Len64(uint64(share))-1)))
	s := settings{large: block.Words() / 4, nursery: math.MaxUint32, slide: slideBlocks.In(o), sticky: sticky.In(o)}
	line := block
	if lineMarks.In(o) {
		if line = lineSize.Or(o, min(usualLine, block/16)); line > block/8 {
			return s, fmt.Errorf("%s %v is too large for blocks of %v: use at most %v", lineSize.Name, line, block, block/8)
		}
		s.conservative, s.overflow, s.defrag = conservativeLines.In(o), useOverflow.In(o), defragment.In(o)
	}
	switch {
	case block&(block-1) != 0:
		return s, fmt.Errorf("%s %v is not a power of two", blockSize.Name, block)
	case line&(line-1) != 0:
		return s, fmt.Errorf("%s %v is not a power of two", lineSize.Name, line)
	case block > heap/8:
		return s, fmt.Errorf("%s %v is too large for a heap of %v, which needs at least 8 blocks", blockSize.Name, block, heap)
	}
	s.blocks, s.lines, s.pages = region.NewGrid(block.Words()), region.NewGrid(line.Words()), region.NewGrid(block.Words()/8)
	if s.defrag {
		s.leastHeadroom = int(math.Ceil(float64(float64(heap/block)*headroomPercent.In(o)) / 100))
		s.order, s.growHeadroom = ranking.In(o), !headroomPercent.Given(o)
		s.defragBelow = (heap * region.Bytes(defragFreePercent.In(o)) / 100).Words()
	}
	if s.sticky {
		s.nursery, s.copyYoung = nurserySize.In(o).Words(), copyYoung.In(o)
	}
	return s, nil
}

func stress(heap region.Bytes, pick func(int) int) map[string]string {
	d := kit.Dice(pick)
	s := map[string]string{kit.ParallelGCThreads.Name: d.Of("1", "2", "3"), blockSize.Name: d.Of("256", "512", "1024")}
	if d(2) == 0 {
		s[sticky.Name], s[nurserySize.Name], s[copyYoung.Name] = "true", d.Part(heap, 1, 4, 16), d.Of("true", "true", "false")
	}
	if d(10) == 0 {
		s[lineMarks.Name], s[blockSize.Name] = "false", "256"
		return s
	}
	s[lineSize.Name] = d.Of("16", "32")
	s[conservativeLines.Name] = d.Of("true", "true", "false")
	s[useOverflow.Name] = d.Of("true", "true", "false")
	if d(5) == 0 {
		s[defragment.Name] = "false"
		return s
	}
	if d(2) == 0 {
		s[headroomPercent.Name] = d.Of("0", "2.5", "10")
	}
	s[defragFreePercent.Name] = d.Of("10", "100")
	s[ranking.Name] = d.Of(leastLive, mostHoles)
	return s
}
