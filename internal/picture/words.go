package picture

import (
	"fmt"

	"pgmbench.io/pgmbench/internal/puzzle"
)

var (
	// nouns holds each attribute's singular and plural.
	nouns = map[puzzle.Attribute][2]string{
		puzzle.ShapeSize:     {"shape size", "shape sizes"},
		puzzle.ShapeColor:    {"shape colour", "shape colours"},
		puzzle.ShapeType:     {"shape type", "shape types"},
		puzzle.ShapeNumber:   {"number of shapes", "numbers of shapes"},
		puzzle.ShapePosition: {"shape position", "shape positions"},
		puzzle.LineColor:     {"line colour", "line colours"},
		puzzle.LineType:      {"line type", "line types"},
	}
	sentences = map[puzzle.Relation]string{
		puzzle.Progression:     "Progression: along each %[1]s, the %[2]s goes up a step at a time.",
		puzzle.XOR:             "XOR: in each %[1]s, the third panel has the %[3]s that are in just one of the first two.",
		puzzle.OR:              "OR: in each %[1]s, the third panel has the %[3]s that are in either of the first two.",
		puzzle.AND:             "AND: in each %[1]s, the third panel has the %[3]s that are in both of the first two.",
		puzzle.ConsistentUnion: "Consistent union: each %[1]s has the same three %[3]s, in any order.",
	}
)

// Describe states a rule in words. Line is "row", "column", or "row or column" where that is not known.
func Describe(t puzzle.Triple, line string) string {
	return fmt.Sprintf(sentences[t.Relation], line, nouns[t.Attribute][0], nouns[t.Attribute][1])
}
