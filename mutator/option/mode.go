package option

import (
	"fmt"
	"slices"
	"strings"
)

// Mode is some of the values of one option.
type Mode struct {
	name, fallback string
	values         []string
}

// Is returns the mode in which o, whose default must not be derived, has one of the values.
func (o Option[T]) Is(values ...T) Mode {
	mode := Mode{name: o.Name, fallback: fmt.Sprint(o.fallback)}
	for _, value := range values {
		mode.values = append(mode.values, fmt.Sprint(value))
	}
	return mode
}

// Holds reports whether s is in the mode. That does not count as reading the option.
func (m Mode) Holds(s *Set) bool {
	value, given := s.given[m.name]
	if !given {
		value = m.fallback
	}
	return slices.Contains(m.values, value)
}

func (m Mode) String() string { return m.name + "=" + strings.Join(m.values, " or ") }
