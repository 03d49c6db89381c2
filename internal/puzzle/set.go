package puzzle

import (
	"iter"
	"math/bits"
	"math/rand/v2"
)

// Set holds numbers from 0 to 15, a bit for each.
type Set uint16

// SetOf makes a set.
func SetOf(members ...int) Set {
	var s Set
	for _, m := range members {
		s |= 1 << m
	}
	return s
}

// Has reports whether m is a member.
func (s Set) Has(m int) bool { return s>>m&1 == 1 }

// Len counts the members.
func (s Set) Len() int { return bits.OnesCount16(uint16(s)) }

// All yields the members in rising order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(rest.lowest()); rest = rest.withoutLowest() {
		}
	}
}

// below is the set of 0 to n-1.
func below(n int) Set { return 1<<n - 1 }

func (s Set) lowest() int        { return bits.TrailingZeros16(uint16(s)) }
func (s Set) highest() int       { return bits.Len16(uint16(s)) - 1 }
func (s Set) withoutLowest() Set { return s & (s - 1) }

// pick draws one member.
func (s Set) pick(rng *rand.Rand) int {
	for range rng.IntN(s.Len()) {
		s = s.withoutLowest()
	}
	return s.lowest()
}

// sample draws n different members.
func (s Set) sample(rng *rand.Rand, n int) Set {
	var drawn Set
	for range n {
		drawn |= 1 << (s &^ drawn).pick(rng)
	}
	return drawn
}

// between draws a number from least to most, both included.
func between(rng *rand.Rand, least, most int) int { return least + rng.IntN(most-least+1) }
