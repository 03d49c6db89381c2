package v1alpha1

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
)

// Number is a parameter's value. Unlike a float64, it holds every whole number of 64 bits, as the API server does.
//
// +kubebuilder:validation:Type=number
type Number struct {
	// Text is the same for equal numbers.
	Text string `json:"-"`
}

// NumberOf spells a float as JSON does: with an exponent only if it is very large or very small.
func NumberOf(x float64) Number {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return Number{strconv.FormatFloat(x, 'e', -1, 64)}
	}
	return Number{strconv.FormatFloat(x, 'f', -1, 64)}
}

func (n Number) String() string { return cmp.Or(n.Text, "0") }

// Float is the nearest float64.
func (n Number) Float() float64 {
	x, _ := strconv.ParseFloat(n.String(), 64) // the text is always a number
	return x
}

// FitsFloat reports whether Float loses nothing.
func (n Number) FitsFloat() bool { return NumberOf(n.Float()) == n }

// Compare orders numbers by size.
func (n Number) Compare(other Number) int {
	whole := func(n Number) int64 {
		i, _ := strconv.ParseInt(n.Text, 10, 64) // only whole numbers can round to one float
		return i
	}
	return cmp.Or(cmp.Compare(n.Float(), other.Float()), cmp.Compare(whole(n), whole(other)))
}

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(text []byte) error {
	if whole, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		*n = Number{strconv.FormatInt(whole, 10)}
		return nil
	}
	x, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return fmt.Errorf("%.40s is not a number", text)
	}
	*n = NumberOf(x)
	return nil
}

// Floats are parameters as the built-in models compute with them.
//
// +kubebuilder:object:generate=false
type Floats map[string]float64

// Parameters gives the floats as the API holds them.
func (f Floats) Parameters() Parameters {
	p := make(Parameters, len(f))
	for name, x := range f {
		p[name] = NumberOf(x)
	}
	return p
}

// Floats gives each parameter's nearest float64.
func (p Parameters) Floats() Floats {
	f := make(Floats, len(p))
	for name, n := range p {
		f[name] = n.Float()
	}
	return f
}
