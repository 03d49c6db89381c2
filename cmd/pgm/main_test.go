package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgmbench.io/pgmbench/internal/testkit"
)

// workplace runs bin/pgm in a folder of its own, with no cluster and no other variables.
type workplace struct {
	*testing.T
	dir string
}

func newWorkplace(t *testing.T) workplace { return workplace{t, t.TempDir()} }

func (w workplace) command(input string, arguments ...string) *exec.Cmd {
	command := exec.Command(testkit.Binary(w, "pgm"), arguments...)
	command.Dir, command.Stdin, command.Env = w.dir, strings.NewReader(input), []string{"HOME=" + w.dir, "PATH=/usr/bin:/bin"}
	return command
}

func (w workplace) pgm(input, line string) string {
	w.Helper()
	return testkit.Output(w, w.command(input, strings.Fields(line)...))
}

// refuses checks that a command fails with exit code 1, and says why.
func (w workplace) refuses(input, line string, words ...string) {
	w.Helper()
	_, err := w.command(input, strings.Fields(line)...).Output()
	if exit, is := errors.AsType[*exec.ExitError](err); is && exit.ExitCode() == 1 {
		err = errors.New(string(exit.Stderr))
	}
	testkit.Refused(w, err, words...)
}

func (w workplace) read(path string) []byte {
	w.Helper()
	return testkit.Must(os.ReadFile(filepath.Join(w.dir, path)))(w)
}

func (w workplace) write(path, text string) {
	w.Helper()
	testkit.Check(w, os.WriteFile(filepath.Join(w.dir, path), []byte(text), 0o600))
}

func (w workplace) files(pattern string) []string {
	return testkit.Must(filepath.Glob(filepath.Join(w.dir, pattern)))(w)
}

func TestTheThreeFormatsHoldTheSamePuzzles(t *testing.T) {
	w, generate := newWorkplace(t), "generate --regime attr.rels --split val --seed 3 --count 5 --image-size 40 "
	symbols, raw := w.pgm("", generate), w.pgm("", generate+"--format raw")
	w.pgm("", generate+"--format npz --out direct")
	w.pgm("\ufeff"+strings.ReplaceAll(symbols, "\n", "\r\n\r\n"), "render - --image-size 40 --out drawn")
	const recordBytes = 16*40*40 + 13
	if len(raw) != 5*recordBytes {
		t.Fatalf("raw has %d bytes", len(raw))
	}
	for i, line := range strings.Split(strings.TrimSpace(symbols), "\n") {
		var p struct{ Target byte }
		testkit.Check(t, json.Unmarshal([]byte(line), &p))
		name := fmt.Sprintf("/PGM_attr.rels_val_%d.npz", i)
		if raw[(i+1)*recordBytes-13] != p.Target || !bytes.Equal(w.read("direct"+name), w.read("drawn"+name)) {
			t.Errorf("puzzle %d differs", i)
		}
	}

	generated := w.pgm("", "show --regime HeldOutTriples --split validation --seed 3 --index 4 --out -")
	testkit.Must(png.Decode(strings.NewReader(generated)))(t)
	if generated != w.pgm(symbols, "show - --id PGM_attr.rels_val_4 --out -") {
		t.Error("pgm show draws a generated puzzle and its symbols differently")
	}
	if said := w.pgm("", "show direct/PGM_attr.rels_val_4.npz"); !strings.Contains(said, "each row or column") || len(w.read("puzzle.png")) == 0 {
		t.Errorf("of an official file it says %q", said)
	}
}

func TestAnOutputIsWhatItsExtensionSays(t *testing.T) {
	w := newWorkplace(t)
	for _, out := range []string{"x.NPZ", "x.raw", "x.jsonl", "all --format npz"} {
		w.pgm("", "generate --count 1 --out "+out)
	}
	if !bytes.Equal(w.read("x.NPZ"), w.read("all/PGM_neutral_train_0.npz")) || len(w.read("x.raw")) != 16*80*80+13 || !json.Valid(w.read("x.jsonl")) {
		t.Error("a file has another format than its name says")
	}
	w.refuses("", "generate --count 2 --out x.npz", "can hold one puzzle", "give a folder")
	w.refuses("", "generate --count 1 --format jsonl --out x.npz", "ends in .npz, but would be JSON lines")
	for _, line := range []string{"generate --count 1 --out x.csv", "show --out x.jpg", "report b --out x.pdf", "render x.jsonl --out y.npz", "import all --out x.tar"} {
		w.refuses("", line, "give it another name")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	w := newWorkplace(t)
	one := w.pgm("", "generate --count 1")
	w.refuses("", "generate --count 1 --regime Nutral", "choose from Neutral")
	w.refuses("", "generate --count 0", "--count is 1 to")
	w.refuses("", "generate --count 1 --format raw --image-size 20", "32 to 160")
	w.refuses("", "generate --count 1 --format npz", "give a folder")
	w.refuses("", "audit --regime HeldOutTriplePairs --max-rules 1", "at least 2 rules")
	w.refuses(one+one[:99], "render - --out o", "line 2")
	w.refuses(one+one, "render - --out o", "two puzzles have the id")
	w.refuses(strings.Replace(one, "PGM_", "../", 1), "render - --out o", "cannot name a file")
	w.refuses(strings.Replace(one, `"color":`, `"color":9`, 1), "render - --out o", "panels[0]", "outside 0 to 9")
	w.refuses("", "render - --out o", "has no puzzles")
	w.refuses("", "import missing.tar.gz --out o", "missing.tar.gz")
	w.refuses("", "results", "name a benchmark")
	w.refuses("", "task info", "PGM_RUN is not set")
}
