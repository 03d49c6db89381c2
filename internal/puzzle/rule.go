// Package puzzle defines PGM puzzles as symbols, and generates them. It knows nothing of pixels.
package puzzle

import (
	"fmt"
	"slices"
)

// Attribute is a property of the shapes, or of the lines, in a panel.
type Attribute uint8

// The seven attributes.
const (
	ShapeSize Attribute = iota
	ShapeColor
	ShapeType
	ShapeNumber
	ShapePosition
	LineColor
	LineType
	attributeCount
)

var attributes = [attributeCount]struct {
	object, name string
	values       int
	relations    []Relation
}{
	ShapeSize:     {"shape", "size", Sizes, []Relation{Progression, XOR, OR, AND, ConsistentUnion}},
	ShapeColor:    {"shape", "color", Colors, []Relation{Progression, XOR, OR, AND, ConsistentUnion}},
	ShapeType:     {"shape", "type", int(Star) + 1, []Relation{Progression, XOR, OR, AND, ConsistentUnion}},
	ShapeNumber:   {"shape", "number", Cells + 1, []Relation{Progression, ConsistentUnion}},
	ShapePosition: {"shape", "position", Cells, []Relation{XOR, OR, AND}},
	LineColor:     {"line", "color", Colors, []Relation{Progression, XOR, OR, AND, ConsistentUnion}},
	LineType:      {"line", "type", Strokes, []Relation{XOR, OR, AND, ConsistentUnion}},
}

// Object is "shape" or "line".
func (a Attribute) Object() string { return attributes[a].object }

// Name is the attribute without its object, such as "color".
func (a Attribute) Name() string { return attributes[a].name }

func (a Attribute) String() string { return a.Object() + " " + a.Name() }

func (a Attribute) onShapes() bool { return a < LineColor }

// Relation is what holds between the three panels of a row or column.
type Relation uint8

// The five relations.
const (
	Progression Relation = iota
	XOR
	OR
	AND
	ConsistentUnion
)

func (r Relation) String() string {
	return [...]string{"progression", "XOR", "OR", "AND", "consistent_union"}[r]
}

// onSets tells the relations on sets of values from those that need one value a panel.
func (r Relation) onSets() bool { return r == XOR || r == OR || r == AND }

// Triple is a relation on an attribute of an object.
type Triple struct {
	Attribute Attribute
	Relation  Relation
}

func (t Triple) String() string { return t.Attribute.String() + " " + t.Relation.String() }

// Triples lists all 29 triples.
var Triples = func() (all []Triple) {
	for attribute := range attributeCount {
		for _, relation := range attributes[attribute].relations {
			all = append(all, Triple{attribute, relation})
		}
	}
	return all
}()

// ParseTriple finds a triple by the names that the official files use.
func ParseTriple(object, attribute, relation string) (Triple, error) {
	name := object + " " + attribute + " " + relation
	i := slices.IndexFunc(Triples, func(t Triple) bool { return t.String() == name })
	if i < 0 {
		return Triple{}, fmt.Errorf("%q is not one of the %d triples", name, len(Triples))
	}
	return Triples[i], nil
}

// MetaNames names the bits of the meta-target, in the official order.
var MetaNames = [...]string{
	"shape", "line",
	"color", "number", "position", "size", "type",
	"progression", "XOR", "OR", "AND", "consistent_union",
}

// Meta has the bits of the triple's object, attribute and relation.
func (t Triple) Meta() Set {
	var bits Set
	for _, name := range [...]string{t.Attribute.Object(), t.Attribute.Name(), t.Relation.String()} {
		bits |= SetOf(slices.Index(MetaNames[:], name))
	}
	return bits
}

// Axis is the direction in which a rule runs.
type Axis uint8

// The two directions.
const (
	Rows Axis = iota
	Columns
)

var axisNames = []string{"rows", "columns"}

func (a Axis) String() string { return axisNames[a] }

// lines gives the places in the matrix of the three rows or columns. The last place is always the answer's.
func (a Axis) lines() *[3][3]int { return &axisLines[a] }

var axisLines = [...][3][3]int{
	Rows:    {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}},
	Columns: {{0, 3, 6}, {1, 4, 7}, {2, 5, 8}},
}

// Rule is a triple that holds along each row, or along each column.
type Rule struct {
	Triple
	Along Axis
}

func (r Rule) String() string { return r.Triple.String() + " along " + r.Along.String() }
