package puzzle

// The dimensions of every puzzle.
const (
	ContextPanels = 8
	Candidates    = 8
	Panels        = ContextPanels + Candidates
	MaxRules      = 4

	Cells   = 9 // places for a shape, row by row
	Sizes   = 9
	Colors  = 10
	Strokes = 6
)

// Puzzle is a 3×3 matrix without its last panel, and the candidates for that panel.
type Puzzle struct {
	ID    string
	Rules []Rule
	// Target is the place of the right answer among the candidates.
	Target int
	// Panels holds the context row by row, then the candidates.
	Panels [Panels]Panel
}

// Context gives the eight panels of the matrix.
func (p *Puzzle) Context() *[ContextPanels]Panel {
	return (*[ContextPanels]Panel)(p.Panels[:ContextPanels])
}

// Candidates gives the eight possible answers.
func (p *Puzzle) Candidates() *[Candidates]Panel {
	return (*[Candidates]Panel)(p.Panels[ContextPanels:])
}

// Triples gives the rules without their directions.
func (p *Puzzle) Triples() Structure {
	var s Structure
	for _, rule := range p.Rules {
		s |= StructureOf(rule.Triple)
	}
	return s
}

// Panel is one picture. Entries for absent shapes and lines are zero, so == compares what is seen.
type Panel struct {
	Filled     Set // the cells that hold a shape
	Shapes     [Cells]Shape
	Lines      Set // of Stroke
	LineColors [Strokes]uint8
}

// Shape is a filled figure. Size and Color are indices: small to large, and dark to light.
type Shape struct {
	Type        Figure
	Size, Color uint8
}

// Values gives the values of an attribute that occur in the panel.
func (p *Panel) Values(a Attribute) Set { return p.values()[a] }

// values holds a set for each attribute.
type values [attributeCount]Set

func (p *Panel) values() values {
	v := values{ShapeNumber: 1 << p.Filled.Len(), ShapePosition: p.Filled, LineType: p.Lines}
	for cell := range p.Filled.All() {
		shape := p.Shapes[cell]
		v[ShapeSize] |= 1 << shape.Size
		v[ShapeColor] |= 1 << shape.Color
		v[ShapeType] |= 1 << shape.Type
	}
	for stroke := range p.Lines.All() {
		v[LineColor] |= 1 << p.LineColors[stroke]
	}
	return v
}

// Figure is the type of a shape.
type Figure uint8

// The paper's seven figures, in the order of a progression, then three that only some official files hold.
const (
	Circle Figure = iota
	Triangle
	Square
	Pentagon
	Hexagon
	Octagon
	Star
	TriangleDown
	TriangleLeft
	TriangleRight
	Figures = iota
)

var figureNames = []string{
	"circle", "triangle", "square", "pentagon", "hexagon", "octagon", "star",
	"triangle_down", "triangle_left", "triangle_right",
}

// Stroke is the type of a line.
type Stroke uint8

// The six lines.
const (
	DiagonalDown Stroke = iota
	DiagonalUp
	Vertical
	Horizontal
	Diamond
	Ring
)

var strokeNames = []string{"diagonal_down", "diagonal_up", "vertical", "horizontal", "diamond", "circle"}
