package generation

import (
	"slices"
	"testing"

	"github.com/gcrig/gcrig/region"
)

func TestAClaimThatCameBackIsNoStart(t *testing.T) {
	s := newSpace(region.Origin.Extent(64 * samples))
	first, second := s.Claim(100, 100), s.Claim(100, 100)
	used, unused := first.Cut(70)
	if !s.Unclaim(second) || !s.Unclaim(unused) {
		t.Fatal("the space did not take its last claims back")
	}
	object := s.Claim(200, 200)
	if got, want := s.Pieces(), []region.Span{used, object}; !slices.Equal(got, want) {
		t.Errorf("the pieces are %v, want %v", got, want)
	}
}
