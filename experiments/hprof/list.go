package hprof

const chunkLen = 1 << 12

// list is a slice that grows without copying, so that a large dump's tables are
// never in memory twice.
type list[T comparable] struct {
	chunks []*[chunkLen]T
	len    int
}

func (l *list[T]) add(value T) {
	if l.len%chunkLen == 0 {
		l.chunks = append(l.chunks, new([chunkLen]T))
	}
	l.chunks[l.len/chunkLen][l.len%chunkLen] = value
	l.len++
}

func (l *list[T]) at(i int) T { return l.chunks[uint(i)/chunkLen][uint(i)%chunkLen] }
