package scenario

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// words is what is left of a statement. Commas count as spaces, and letter case matters only in flags and say.
type words []string

func split(text string) words {
	if fields := strings.Fields(text); len(fields) > 0 && strings.EqualFold(fields[0], "say") {
		return fields
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func (w *words) done() bool { return len(*w) == 0 }

// next returns "" at the end.
func (w *words) next() (word string) {
	if !w.done() {
		word, *w = strings.ToLower((*w)[0]), (*w)[1:]
	}
	return word
}

func (w *words) accept(word string) bool {
	found := !w.done() && strings.EqualFold((*w)[0], word)
	if found {
		w.next()
	}
	return found
}

func (w *words) rest() string {
	text := strings.Join(*w, " ")
	*w = nil
	return text
}

// size reads a size such as 6m, 6 MB or 2m-16.
func (w *words) size() (region.Bytes, error) {
	if w.done() {
		return 0, errors.New("a size is missing: write one like 512k or 6m")
	}
	text := w.next()
	if !w.done() && unicode.IsLetter([]rune((*w)[0])[0]) {
		if _, err := option.ParseSize(text + (*w)[0]); err == nil {
			text += w.next()
		}
	}
	whole, less, found := strings.Cut(text, "-")
	if !found {
		less = "0"
	}
	size, err := option.ParseSize(whole)
	cut, cutErr := option.ParseSize(less)
	if err != nil || cutErr != nil || cut > size {
		return 0, fmt.Errorf("%q is not a size: write one like 512k, 6m or 2m-16", text)
	}
	return size - cut, nil
}
