package puzzle

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

type puzzleJSON struct {
	ID     string      `json:"id"`
	Rules  []ruleJSON  `json:"rules"`
	Target *int        `json:"target"`
	Panels []panelJSON `json:"panels"`
}

type ruleJSON struct {
	Object    string `json:"object"`
	Attribute string `json:"attribute"`
	Relation  string `json:"relation"`
	Along     string `json:"along"`
}

type panelJSON struct {
	Shapes []shapeJSON `json:"shapes"`
	Lines  []lineJSON  `json:"lines"`
}

type shapeJSON struct {
	Position int    `json:"position"`
	Type     string `json:"type"`
	Size     int    `json:"size"`
	Color    int    `json:"color"`
}

type lineJSON struct {
	Type  string `json:"type"`
	Color int    `json:"color"`
}

// MarshalJSON writes the symbolic form.
func (p *Puzzle) MarshalJSON() ([]byte, error) {
	out := puzzleJSON{ID: p.ID, Target: &p.Target}
	for _, r := range p.Rules {
		out.Rules = append(out.Rules, ruleJSON{r.Attribute.Object(), r.Attribute.Name(), r.Relation.String(), r.Along.String()})
	}
	for _, panel := range p.Panels {
		listed := panelJSON{make([]shapeJSON, 0, panel.Filled.Len()), make([]lineJSON, 0, panel.Lines.Len())}
		for cell := range panel.Filled.All() {
			s := panel.Shapes[cell]
			listed.Shapes = append(listed.Shapes, shapeJSON{cell, figureNames[s.Type], int(s.Size), int(s.Color)})
		}
		for stroke := range panel.Lines.All() {
			listed.Lines = append(listed.Lines, lineJSON{strokeNames[stroke], int(panel.LineColors[stroke])})
		}
		out.Panels = append(out.Panels, listed)
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads the symbolic form, and refuses what cannot be drawn. It does not check that the rules hold.
func (p *Puzzle) UnmarshalJSON(data []byte) error {
	var in puzzleJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	switch {
	case len(in.Panels) != Panels:
		return fmt.Errorf("a puzzle has %d panels, not %d", Panels, len(in.Panels))
	case len(in.Rules) < 1 || len(in.Rules) > MaxRules:
		return fmt.Errorf("a puzzle has 1 to %d rules, not %d", MaxRules, len(in.Rules))
	case in.Target == nil:
		return errors.New("target is missing")
	}
	*p = Puzzle{ID: in.ID, Target: *in.Target, Rules: make([]Rule, len(in.Rules))}
	err := checkRange("target", p.Target, Candidates)
	for i := 0; err == nil && i < len(in.Rules); i++ {
		if p.Rules[i], err = in.Rules[i].rule(); err != nil {
			err = fmt.Errorf("rules[%d]: %w", i, err)
		}
	}
	for i := 0; err == nil && i < Panels; i++ {
		if p.Panels[i], err = in.Panels[i].panel(); err != nil {
			err = fmt.Errorf("panels[%d]: %w", i, err)
		}
	}
	return err
}

func (r ruleJSON) rule() (Rule, error) {
	triple, err := ParseTriple(r.Object, r.Attribute, r.Relation)
	if err != nil {
		return Rule{}, err
	}
	along, err := lookUp("direction", r.Along, axisNames)
	return Rule{triple, Axis(along)}, err
}

func (in panelJSON) panel() (Panel, error) {
	var p Panel
	for _, s := range in.Shapes {
		figure, err := lookUp("shape type", s.Type, figureNames)
		err = errors.Join(err, checkRange("position", s.Position, Cells), checkRange("size", s.Size, Sizes),
			checkRange("color", s.Color, Colors))
		if err != nil {
			return p, err
		}
		if p.Filled.Has(s.Position) {
			return p, fmt.Errorf("two shapes are at position %d", s.Position)
		}
		p.Filled |= SetOf(s.Position)
		p.Shapes[s.Position] = Shape{Figure(figure), uint8(s.Size), uint8(s.Color)}
	}
	for _, l := range in.Lines {
		stroke, err := lookUp("line type", l.Type, strokeNames)
		if err = errors.Join(err, checkRange("color", l.Color, Colors)); err != nil {
			return p, err
		}
		if p.Lines.Has(stroke) {
			return p, fmt.Errorf("two lines are of type %s", l.Type)
		}
		p.Lines |= SetOf(stroke)
		p.LineColors[stroke] = uint8(l.Color)
	}
	return p, nil
}

func lookUp(kind, name string, names []string) (int, error) {
	i := slices.Index(names, name)
	if i < 0 {
		return 0, fmt.Errorf("unknown %s %q: choose from %v", kind, name, names)
	}
	return i, nil
}

func checkRange(field string, value, count int) error {
	if value < 0 || value >= count {
		return fmt.Errorf("%s is %d, outside 0 to %d", field, value, count-1)
	}
	return nil
}
