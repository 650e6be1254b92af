package scenario

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// words is what is left of a statement. Commas count as spaces, and letter case matters only in flags and say.
type words []string

// commaInNumber matches 1,000 and 1,5m, where the comma could part thousands or start a fraction.
var commaInNumber = regexp.MustCompile(`(^|\s)\d+,\d\S*`)

func split(text string) (words, error) {
	fields := strings.Fields(text)
	prose := len(fields) > 0 && strings.EqualFold(fields[0], "say")
	for _, r := range text {
		switch {
		case r == unicode.ReplacementChar:
			return nil, errors.New("this is not text in UTF-8")
		case unicode.IsSpace(r):
		case unicode.IsControl(r), !prose && !unicode.IsGraphic(r):
			return nil, fmt.Errorf("the invisible character %U cannot stand here: take it out", r)
		}
	}
	if prose {
		return fields, nil
	}
	if number := commaInNumber.FindString(text); number != "" {
		return nil, fmt.Errorf("%q has a comma: write numbers like 1000 or 1.5m", strings.TrimSpace(number))
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }), nil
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
