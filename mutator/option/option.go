// Package option declares the settings of collectors and workloads. An option is
// declared once, and parsing, help, plans and docs all come from that.
package option

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gcrig/gcrig/region"
)

// Info describes an option of any type.
type Info struct {
	Name    string
	Values  string // What it accepts, such as "0 to 15".
	Default string // A value, or how one is derived.
	Help    string
	// canonical checks a value and gives its one spelling.
	canonical func(text string) (string, error)
}

// Check returns the one spelling of a value, or says what would be right.
func (i *Info) Check(text string) (string, error) { return i.canonical(text) }

// Value lists the types that an option can have.
type Value interface {
	bool | int | float64 | string | region.Bytes
}

// Option is a setting with values of type T.
type Option[T Value] struct {
	*Info
	fallback T
	parse    func(string) (T, bool)
}

func declare[T Value](name string, fallback T, values, help string, parse func(string) (T, bool)) Option[T] {
	canonical := func(text string) (string, error) {
		value, ok := parse(strings.TrimSpace(text))
		if !ok {
			return "", fmt.Errorf("%s cannot be %q: it takes %s", name, text, values)
		}
		return fmt.Sprint(value), nil
	}
	return Option[T]{&Info{name, values, fmt.Sprint(fallback), help, canonical}, fallback, parse}
}

// Bool declares a switch.
func Bool(name string, fallback bool, help string) Option[bool] {
	return declare(name, fallback, "true or false", help, func(text string) (bool, bool) {
		value, err := strconv.ParseBool(text)
		return value, err == nil
	})
}

// Int declares a whole number from least to most.
func Int(name string, fallback, least, most int, help string) Option[int] {
	return declare(name, fallback, fmt.Sprintf("a whole number from %d to %d", least, most), help, func(text string) (int, bool) {
		value, err := strconv.Atoi(text)
		return value, err == nil && least <= value && value <= most
	})
}

// Percent declares a whole number from 0 to 100.
func Percent(name string, fallback int, help string) Option[int] {
	return Int(name, fallback, 0, 100, help)
}

// Float declares a number from least to most.
func Float(name string, fallback, least, most float64, help string) Option[float64] {
	values := "a number from " + strconv.FormatFloat(least, 'f', -1, 64) + " to " + strconv.FormatFloat(most, 'f', -1, 64)
	return declare(name, fallback, values, help, func(text string) (float64, bool) {
		value, err := strconv.ParseFloat(text, 64)
		return value, err == nil && least <= value && value <= most
	})
}

// Size declares a number of bytes from least to most.
func Size(name string, fallback, least, most region.Bytes, help string) Option[region.Bytes] {
	return declare(name, fallback, fmt.Sprintf("a size from %v to %v", least, most), help, func(text string) (region.Bytes, bool) {
		value, err := ParseSize(text)
		return value, err == nil && least <= value && value <= most
	})
}

// Choice declares one of some lower-case words. The first is the default.
func Choice(name, help string, choices ...string) Option[string] {
	return declare(name, choices[0], "one of "+strings.Join(choices, ", "), help, func(text string) (string, bool) {
		text = strings.ToLower(text)
		return text, slices.Contains(choices, text)
	})
}

// Derived documents a default that depends on other things. Read such an option with Or.
func (o Option[T]) Derived(how string) Option[T] {
	o.Default = how
	return o
}

// In returns the option's value in s, or its default.
func (o Option[T]) In(s *Set) T { return o.Or(s, o.fallback) }

// Or returns the option's value in s, or else derived.
func (o Option[T]) Or(s *Set, derived T) T {
	if text, given := s.given[o.Name]; given {
		derived, _ = o.parse(text)
	}
	return o.Settle(s, derived)
}

// Settle records the value that is in force, after rounding or ergonomics, and returns it.
func (o Option[T]) Settle(s *Set, value T) T {
	s.inForce[o.Name] = fmt.Sprint(value)
	return value
}

// Given reports whether the user set the option.
func (o Option[T]) Given(s *Set) bool {
	_, given := s.given[o.Name]
	return given
}

// ParseSize reads a size such as 4096, 512k, 192m, 1.5g or 192MiB. Units are powers of 1024.
func ParseSize(text string) (region.Bytes, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRight(lower, "kmgtib")
	unit, known := map[string]region.Bytes{
		"": 1, "b": 1,
		"k": region.KiB, "kb": region.KiB, "kib": region.KiB,
		"m": region.MiB, "mb": region.MiB, "mib": region.MiB,
		"g": region.GiB, "gb": region.GiB, "gib": region.GiB,
		"t": 1024 * region.GiB, "tb": 1024 * region.GiB, "tib": 1024 * region.GiB,
	}[lower[len(number):]]
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	value *= float64(unit)
	if err != nil || !known || value < 0 || value > 1<<53 || math.IsNaN(value) {
		return 0, fmt.Errorf("%q is not a size: write one like 512k, 192m or 2g", text)
	}
	return region.Bytes(value), nil
}
