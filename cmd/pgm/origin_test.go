package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgmbench.io/pgmbench/internal/testkit"
	"pgmbench.io/pgmbench/internal/testkit/specs"
)

// script answers with one candidate, counts its starts in the file that it is given, and minds a folder that is not new.
func script(answer string) string {
	return `echo >>"$1"; test ! -e "$PGM_OUTPUT/state" || exit 65; touch "$PGM_OUTPUT/state"
		echo '{"validation": [0, 0], "test": [` + answer + `, ` + answer + `]}' | "$PGM_BIN" task report`
}

func TestAnOwnModelTrainsAgainOnlyForOtherCodeOrDataOrWhenAsked(t *testing.T) {
	w := newWorkplace(t)
	generate := func(train string) {
		for _, split := range []string{"train --count " + train, "validation --count 2", "test --count 2"} {
			w.pgm("", "generate --image-size 32 --format npz --out files --split "+split)
		}
	}
	generate("2")
	w.write("model.sh", script("0"))
	w.write("settings.json", "1")
	w.write("starts", "")
	starts := 0
	expect := func(what, seeds, revision, flags string, want int) {
		t.Helper()
		status := w.run(onCPU+`dataset: {regimes: [Neutral], imageSize: 32, imported: {claimName: files}}, seeds: [`+seeds+`], models: [
			{name: mine, image: i, revision: "`+revision+`", command: [sh, -c, "sh model.sh starts --config=settings.json"]}]`,
			"--run-commands --claim files=files --out out "+flags)
		if got := len(w.read("starts")) - starts; got != want || status.Results[0].Seeds != 1+strings.Count(seeds, ",") {
			t.Errorf("%s: %d runs started, want %d; %+v", what, got, want, status.Results[0])
		}
		starts = len(w.read("starts"))
	}
	expect("at first", "1, 2", "", "", 2)
	expect("again", "1, 2", "", "", 0)
	expect("another seed", "3", "", "", 1)
	expect("all three", "1, 2, 3", "", "", 0)
	w.write("model.sh", script("null"))
	expect("an edited script", "1, 2", "", "", 2)
	expect("a seed of the old script", "1, 2, 3", "", "", 1)
	w.write("settings.json", "2")
	expect("edited settings", "1", "", "", 1)
	generate("3")
	expect("more data", "1", "", "", 1)
	expect("a revision", "1", "2", "", 1)
	expect("a rerun", "1", "2", "--rerun=mine", 1)
	expect("after it", "1", "2", "", 0)
	w.refuses(specs.Manifest("b", tiny+wren), "run -f - --rerun=other", `no model and no run named "other"`)

	if said := w.pgm("", "results -f out"); !strings.Contains(said, "2 of 2 test puzzles unanswered") || !strings.Contains(said, "3 training, 2 validation and 2 test PGM puzzles") {
		t.Errorf("got %s", said)
	}
	if kept := w.files("out/default/b/*/superseded/*/state"); len(kept) != 6 {
		t.Errorf("each replaced run's files must be kept, and there are %q", kept)
	}
}

func TestImportUsesThePackOfASourceThatHasGone(t *testing.T) {
	w := newWorkplace(t)
	for _, split := range []string{"train", "validation", "test"} {
		w.pgm("", "generate --regime Extrapolation --count 2 --image-size 32 --format npz --out files --split "+split)
	}
	dir := w.pgm("", "import files --image-size 32 --out packed")
	testkit.Check(t, os.RemoveAll(filepath.Join(w.dir, "files")))
	if again := w.pgm("", "import files --image-size 32 --out packed"); again != dir {
		t.Errorf("got %s, and then %s", dir, again)
	}
	w.refuses("", "import nosuch.tar.gz --regime Extrapolation --image-size 32 --out packed", "nosuch.tar.gz")
}

func TestWholeNumbersReachAModelAndAPlanAsTheyWereTyped(t *testing.T) {
	w := newWorkplace(t)
	manifest := specs.Manifest("b", tiny+`models: [{name: m, image: i, command: [sh, -c, '$PGM_BIN task info | grep big >>seen; exit 65'],
		sweep: {steps: [1472953], big: [9007199254740993, 9007199254740992]}}], parallelism: 1`)
	w.refuses(manifest, "run -f - --run-commands", "2 of 2 runs failed")
	if plan, seen := w.pgm(manifest, "plan --local -f -"), string(w.read("seen")); !strings.Contains(plan, "big=9007199254740993 steps=1472953") ||
		!strings.Contains(seen, "9007199254740993") || !strings.Contains(seen, "9007199254740992") {
		t.Errorf("the model saw %s, and the plan is %s", seen, plan)
	}
}
