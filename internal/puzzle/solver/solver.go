// Package solver solves symbolic puzzles from their panels alone. It is the check on the generator, so it takes
// only types from package puzzle, and states each relation afresh in the plainest way.
package solver

import (
	"slices"

	"pgmbench.io/pgmbench/internal/puzzle"
)

// Solve gives the candidates that complete every triple that any candidate completes. A sound puzzle has one.
func Solve(p *puzzle.Puzzle) []int {
	var completed [puzzle.Candidates]puzzle.Structure
	var all puzzle.Structure
	for c := range completed {
		completed[c] = Triples(p, c)
		all |= completed[c]
	}
	var answers []int
	for c := range completed {
		if completed[c] == all {
			answers = append(answers, c)
		}
	}
	return answers
}

// Triples is Rules without their directions.
func Triples(p *puzzle.Puzzle, candidate int) (s puzzle.Structure) {
	for _, rule := range Rules(p, candidate) {
		s |= puzzle.StructureOf(rule.Triple)
	}
	return s
}

// Rules lists the rules that hold when the candidate completes the matrix. An attribute that is the same in all
// nine panels follows no rule.
func Rules(p *puzzle.Puzzle, candidate int) []puzzle.Rule {
	panels := append(slices.Clone(p.Context()[:]), p.Candidates()[candidate])
	var found []puzzle.Rule
	var rows, columns grid
	var varies bool
	for i, triple := range puzzle.Triples {
		if i == 0 || triple.Attribute != puzzle.Triples[i-1].Attribute {
			varies = false
			for place := range panels {
				seen := observe(&panels[place], triple.Attribute)
				rows[place/3][place%3], columns[place%3][place/3] = seen, seen
				varies = varies || !slices.Equal(seen, rows[0][0])
			}
		}
		if varies && holds(triple.Relation, &rows) {
			found = append(found, puzzle.Rule{Triple: triple, Along: puzzle.Rows})
		}
		if varies && holds(triple.Relation, &columns) {
			found = append(found, puzzle.Rule{Triple: triple, Along: puzzle.Columns})
		}
	}
	return found
}

// grid is three lines of three panels, each a sorted list of different values.
type grid [3][3][]int

func observe(panel *puzzle.Panel, attribute puzzle.Attribute) []int {
	var seen []int
	cells, strokes := slices.Collect(panel.Filled.All()), slices.Collect(panel.Lines.All())
	switch attribute {
	case puzzle.ShapeNumber:
		return []int{len(cells)}
	case puzzle.ShapePosition:
		return cells
	case puzzle.LineType:
		return strokes
	case puzzle.LineColor:
		seen = each(strokes, func(stroke int) uint8 { return panel.LineColors[stroke] })
	case puzzle.ShapeSize:
		seen = each(cells, func(cell int) uint8 { return panel.Shapes[cell].Size })
	case puzzle.ShapeColor:
		seen = each(cells, func(cell int) uint8 { return panel.Shapes[cell].Color })
	case puzzle.ShapeType:
		seen = each(cells, func(cell int) uint8 { return uint8(panel.Shapes[cell].Type) })
	}
	slices.Sort(seen)
	return slices.Compact(seen)
}

func each(places []int, value func(int) uint8) []int {
	for i, place := range places {
		places[i] = int(value(place))
	}
	return places
}

func holds(relation puzzle.Relation, g *grid) bool {
	switch relation {
	case puzzle.XOR:
		return logical(g, func(a, b bool) bool { return a != b })
	case puzzle.OR:
		return logical(g, func(a, b bool) bool { return a || b })
	case puzzle.AND:
		return logical(g, func(a, b bool) bool { return a && b })
	case puzzle.Progression:
		return rises(g)
	default:
		return permutes(g)
	}
}

// logical reports whether each line's third panel has just the values that keep picks from the first two.
func logical(g *grid, keep func(inFirst, inSecond bool) bool) bool {
	for _, line := range g {
		for _, panel := range line {
			if len(panel) == 0 {
				return false
			}
			for _, v := range panel {
				if keep(slices.Contains(line[0], v), slices.Contains(line[1], v)) != slices.Contains(line[2], v) {
					return false
				}
			}
		}
	}
	return true
}

// rises reports whether every line rises by one and the same step.
func rises(g *grid) bool {
	lines, ok := singles(g)
	step := lines[0][1] - lines[0][0]
	for _, line := range lines {
		ok = ok && step > 0 && line[1]-line[0] == step && line[2]-line[1] == step
	}
	return ok
}

// permutes reports whether every line holds the same three different values.
func permutes(g *grid) bool {
	lines, ok := singles(g)
	for i := range lines {
		slices.Sort(lines[i][:])
		ok = ok && lines[i] == lines[0]
	}
	return ok && lines[0][0] < lines[0][1] && lines[0][1] < lines[0][2]
}

// singles gives each panel's value, if every panel has exactly one.
func singles(g *grid) (lines [3][3]int, ok bool) {
	for i, line := range g {
		for j, panel := range line {
			if len(panel) != 1 {
				return lines, false
			}
			lines[i][j] = panel[0]
		}
	}
	return lines, true
}
