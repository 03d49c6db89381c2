// Package render turns symbolic panels into grey pixels that look like the official images.
package render

import (
	"bytes"
	"fmt"
	"sync"

	"pgmbench.io/pgmbench/internal/puzzle"
)

// The range of image sizes. The official images have the full size.
const (
	MinSize  = 32
	FullSize = 160
)

// Background is the grey of an empty panel.
const Background = 255

var (
	shapeGreys = [puzzle.Colors]uint32{23, 46, 69, 93, 116, 139, 162, 186, 209, 232}
	lineGreys  = [puzzle.Colors]uint32{0, 26, 51, 77, 102, 128, 153, 179, 204, 230}

	strokesFromTheBack = [...]puzzle.Stroke{
		puzzle.Diamond, puzzle.DiagonalDown, puzzle.DiagonalUp, puzzle.Vertical, puzzle.Horizontal, puzzle.Ring,
	}
)

// Renderer draws panels of one size. It is safe for concurrent use.
type Renderer struct {
	blank   []byte
	strokes [puzzle.Strokes]*sprite
	figures [puzzle.Figures][puzzle.Sizes][puzzle.Cells]func() *sprite
}

// CheckSize refuses a size outside MinSize to FullSize.
func CheckSize(size int) error {
	if size < MinSize || size > FullSize {
		return fmt.Errorf("the image size is %d to %d, not %d", MinSize, FullSize, size)
	}
	return nil
}

// New prepares to draw panels of size×size pixels.
func New(size int) (*Renderer, error) {
	if err := CheckSize(size); err != nil {
		return nil, err
	}
	return newRenderer(size), nil
}

// Full gives a renderer of the official size.
var Full = sync.OnceValue(func() *Renderer { return newRenderer(FullSize) })

func newRenderer(size int) *Renderer {
	scaler := NewScaler(FullSize, FullSize, size)
	scaled := func(polygons ...polygon) []byte {
		mask := make([]byte, size*size)
		scaler.Scale(mask, coverage(polygons...))
		return mask
	}
	r := &Renderer{blank: bytes.Repeat([]byte{Background}, size*size)}
	for stroke := range r.strokes {
		mask := scaled(strokeArea(puzzle.Stroke(stroke))...)
		r.strokes[stroke] = newSprite(mask, mask)
	}
	for figure := range r.figures {
		for k := range puzzle.Sizes {
			for cell := range puzzle.Cells {
				r.figures[figure][k][cell] = sync.OnceValue(func() *sprite {
					edge := figureEdge(puzzle.Figure(figure), k, cell)
					return newSprite(scaled(edge.grown(outlineWidth/2)), scaled(edge.grown(-outlineWidth/2)))
				})
			}
		}
	}
	return r
}

// Draw writes the puzzle's panels to pixels one after another, each row by row.
func (r *Renderer) Draw(pixels []byte, p *puzzle.Puzzle) {
	c := canvases.Get().(*canvas)
	defer canvases.Put(c)
	for i := range p.Panels {
		panel := &p.Panels[i]
		copy(c[:], r.blank)
		for _, stroke := range strokesFromTheBack {
			if panel.Lines.Has(int(stroke)) {
				r.strokes[stroke].paint(c, lineGreys[panel.LineColors[stroke]])
			}
		}
		for cell := range panel.Filled.All() {
			shape := panel.Shapes[cell]
			r.figures[shape.Type][shape.Size][cell]().paint(c, shapeGreys[shape.Color])
		}
		copy(pixels[i*len(r.blank):][:len(r.blank)], c[:])
	}
}
