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
	strokes [puzzle.Strokes]sprite
	figures [puzzle.Figures][puzzle.Sizes][puzzle.Cells]func() sprite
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
				r.figures[figure][k][cell] = sync.OnceValue(func() sprite {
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
	for i := range p.Panels {
		panel, canvas := &p.Panels[i], pixels[i*len(r.blank):][:len(r.blank)]
		copy(canvas, r.blank)
		for _, stroke := range strokesFromTheBack {
			if panel.Lines.Has(int(stroke)) {
				r.strokes[stroke].paint(canvas, lineGreys[panel.LineColors[stroke]])
			}
		}
		for cell := range panel.Filled.All() {
			shape := panel.Shapes[cell]
			r.figures[shape.Type][shape.Size][cell]().paint(canvas, shapeGreys[shape.Color])
		}
	}
}

// sprite lists the pixels that a shape or line touches.
type sprite struct {
	solid []uint16 // wholly filled
	edge  []edgePixel
}

// edgePixel is part background and part fill, in 255ths. The rest is black outline.
type edgePixel struct {
	at               uint16
	background, fill uint8
}

func newSprite(covered, filled []byte) sprite {
	var s sprite
	for at, cover := range covered {
		if filled[at] == 255 {
			s.solid = append(s.solid, uint16(at))
		} else if cover > 0 {
			s.edge = append(s.edge, edgePixel{uint16(at), 255 - cover, filled[at]})
		}
	}
	return s
}

func (s sprite) paint(canvas []byte, grey uint32) {
	for _, at := range s.solid {
		canvas[at] = byte(grey)
	}
	for _, p := range s.edge {
		// The multiplication and shift divide by 255.
		canvas[p.at] = byte((uint32(canvas[p.at])*uint32(p.background) + grey*uint32(p.fill) + 128) * 257 >> 16)
	}
}
