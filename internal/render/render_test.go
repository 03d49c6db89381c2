package render

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/testkit"
)

func draw(t testing.TB, size int, p *puzzle.Puzzle) []byte {
	pixels := make([]byte, puzzle.Panels*size*size)
	testkit.Must(New(size))(t).Draw(pixels, p)
	return pixels
}

func TestEveryValueLooksDifferentAtTheSmallestSize(t *testing.T) {
	r, seen := testkit.Must(New(MinSize))(t), map[string]puzzle.Panel{}
	try := func(panel puzzle.Panel) {
		pixels := make([]byte, puzzle.Panels*MinSize*MinSize)
		r.Draw(pixels, &puzzle.Puzzle{Panels: [puzzle.Panels]puzzle.Panel{panel}})
		if other, same := seen[string(pixels[:MinSize*MinSize])]; same {
			t.Fatalf("%+v looks like %+v", panel, other)
		}
		seen[string(pixels[:MinSize*MinSize])] = panel
	}
	for color := range uint8(puzzle.Colors) {
		for i := range uint8(puzzle.Sizes * (puzzle.Star + 1)) {
			try(puzzle.Panel{Filled: 1, Shapes: [puzzle.Cells]puzzle.Shape{{Type: puzzle.Figure(i / puzzle.Sizes), Size: i % puzzle.Sizes, Color: color}}})
		}
		for stroke := range puzzle.Strokes {
			panel := puzzle.Panel{Lines: puzzle.SetOf(stroke)}
			panel.LineColors[stroke] = color
			try(panel)
		}
	}
}

func TestSmallImagesAreLikeScaledLargeOnes(t *testing.T) {
	generator := testkit.Must(puzzle.NewGenerator(puzzle.Settings{Regime: puzzle.Neutral, MaxRules: 4, Distractors: true}, puzzle.Train))(t)
	for _, size := range []int{32, 57, 80, 159} {
		var sum float64
		scaler, scaled := NewScaler(FullSize, FullSize, size), make([]byte, size*size)
		for i := range 10 {
			small, full := draw(t, size, generator.Puzzle(i)), draw(t, FullSize, generator.Puzzle(i))
			for panel := range puzzle.Panels {
				scaler.Scale(scaled, full[panel*FullSize*FullSize:])
				for at, grey := range scaled {
					sum += math.Abs(float64(grey) - float64(small[panel*size*size+at]))
				}
			}
		}
		if mean := sum / float64(10*puzzle.Panels*size*size); mean > 0.5 {
			t.Errorf("at %d pixels they differ by %.2f grey levels", size, mean)
		}
	}
}

func TestScaleAveragesOverArea(t *testing.T) {
	got := make([]byte, 4)
	NewScaler(3, 2, 2).Scale(got, []byte{0, 90, 255, 30, 30, 30})
	if want := []byte{30, 200, 30, 30}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHalvingIsTheRoundedMeanOfFour(t *testing.T) {
	const side = 16
	src, got := make([]byte, side*side), make([]byte, side*side/4)
	testkit.Must(rand.NewChaCha8([32]byte{}).Read(src))(t)
	NewScaler(side, side, side/2).Scale(got, src)
	for i, mean := range got {
		block := src[i/(side/2)*2*side+i%(side/2)*2:]
		if want := (int(block[0]) + int(block[1]) + int(block[side]) + int(block[side+1]) + 2) / 4; int(mean) != want {
			t.Fatalf("pixel %d is %d, want %d", i, mean, want)
		}
	}
}

func TestSizesOutOfRangeAreRefused(t *testing.T) {
	for _, size := range []int{31, 161} {
		_, err := New(size)
		testkit.Refused(t, err, "32 to 160")
	}
}
