package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/testkit"
	"pgmbench.io/pgmbench/internal/testkit/specs"
)

const (
	onCPU = "pod: {gpus: 0}, training: {maxEpochs: 2}, "
	tiny  = onCPU + "dataset: {regimes: [Neutral], imageSize: 32, train: 64, validation: 20, test: 30}, "
	wren  = "models: [{name: wren, architecture: WReN, parameters: {channels: 4, embeddingWidth: 8, relationWidth: 8, hiddenWidth: 8, beta: 1}}], "
)

func (w workplace) run(spec, flags string) v1alpha1.BenchmarkStatus {
	w.Helper()
	var benchmark v1alpha1.PGMBenchmark
	testkit.Check(w, json.Unmarshal([]byte(w.pgm(specs.Manifest("b", spec), "run -f - -o json "+flags)), &benchmark))
	if benchmark.Status.Phase != v1alpha1.Succeeded {
		w.Fatalf("got %+v", benchmark.Status)
	}
	return benchmark.Status
}

func TestRunTrainsOnlyWhatIsMissingAndItsOutputCanBeRead(t *testing.T) {
	w := newWorkplace(t)
	w.run(tiny+wren, "--out out")
	first := w.files("out/logs/*")[0]
	log := testkit.Must(os.ReadFile(first))(t)
	status := w.run(tiny+wren+"seeds: [1, 2]", "--out out")
	if status.Results[0].Seeds != 2 || len(w.files("out/default/b/*/weights.safetensors")) != 2 || string(log) != string(testkit.Must(os.ReadFile(first))(t)) {
		t.Errorf("want two runs, of which the first is not started again, and got %+v", status)
	}

	if said := w.pgm(specs.Manifest("b", tiny+wren+"seeds: [1, 2, 3], suspend: true"), "run -f - --out out"); !strings.Contains(said, "2 of 3 runs have a result") {
		t.Errorf("suspended, it says %s", said)
	}

	printed := w.pgm(specs.Manifest("b", tiny+wren+"seeds: [1, 2]"), "run -f - -o json --out out")
	if a, b := w.pgm("", "results -f out"), w.pgm(printed, "results -f -"); a != b || !strings.Contains(a, "±") {
		t.Errorf("from the folder:\n%s\nfrom the JSON:\n%s", a, b)
	}
	w.refuses(printed, "results -f - --by rules", "only the --out folder has runs")
	w.pgm("", "report -f out")
	if !strings.Contains(string(w.read("b.html")), "Accuracy of the meta prediction") {
		t.Error("the report lacks the breakdowns")
	}
}

func TestRunGoesOnAfterCtrlC(t *testing.T) {
	w, spec := newWorkplace(t), strings.Replace(tiny, "train: 64", "train: 6000", 1)+wren
	command := w.command(specs.Manifest("b", spec), "run", "-f", "-", "--out", "out")
	testkit.Check(t, command.Start())
	log := func() string {
		text, _ := os.ReadFile(strings.Join(w.files("out/logs/*"), "")) // it may not be there yet
		return string(text)
	}
	for deadline := time.Now().Add(time.Minute); !strings.Contains(log(), "progress") && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	testkit.Check(t, command.Process.Signal(os.Interrupt))
	testkit.Refused(t, command.Wait(), "exit status 130")
	if said := w.pgm("", "results -f out"); !strings.Contains(said, "0 of 1 runs have a result") {
		t.Errorf("got %s", said)
	}
	if w.run(spec, "--out out"); !strings.Contains(log(), "resumed from a checkpoint") {
		t.Errorf("the log is:\n%s", log())
	}
}

func TestRunFailsInWords(t *testing.T) {
	w := newWorkplace(t)
	own := func(script string) string {
		return tiny + "models: [{name: mine, image: i, command: [sh, -c, '" + script + "']}], "
	}
	for _, c := range [][3]string{
		{strings.Replace(tiny, "gpus: 0", "gpus: 1", 1) + wren, "", "a GPU was asked for"},
		{tiny + wren + "storage: {claimName: kept}", "", "--claim kept=DIR"},
		{own("true"), "", "--run-commands"},
		{own("true"), "--run-commands", "it reported no result"},
		{own("echo >>tries; echo no module torch; exit 3") + "retries: 1", "--run-commands", "exited with code 3: no module torch"},
		{strings.Replace(own("sleep 99"), "gpus: 0", "gpus: 0, activeDeadlineSeconds: 1", 1), "--run-commands", "past its deadline"},
	} {
		w.refuses(specs.Manifest("b", c[0]), "run -f - "+c[1], c[2])
	}
	if tries := len(w.read("tries")); tries != 2 {
		t.Errorf("with one retry, it was tried %d times", tries)
	}
}

func TestYourOwnModelGetsTheSamePuzzlesWithoutTheTestLabels(t *testing.T) {
	w := newWorkplace(t)
	script := fmt.Sprintf(`for s in train validation test; do "$PGM_BIN" task stream --split $s >$s; done; %s %s`,
		testkit.Tool(t, "pytorch/bin/python"), testkit.Path("examples", "pytorch", "train.py"))
	w.run(tiny+"models: [{name: mine, image: i, command: [sh, -c], args: ['"+script+"']}]", "--run-commands --out out")
	if said := w.pgm("", "results -f out --by object"); !strings.Contains(said, "shape") || len(w.files("out/default/b/*/weights.pt")) != 1 {
		t.Errorf("want breakdowns and weights, and got %s", said)
	}

	const pixels, record = 16 * 32 * 32, 16*32*32 + 13
	generate := func(split string, count int) string {
		return w.pgm("", fmt.Sprintf("generate --format raw --image-size 32 --split %s --count %d", split, count))
	}
	train, test := generate("train", 64), generate("test", 30)
	switch streamed := string(w.read("train")); {
	case string(w.read("validation")) != generate("validation", 20):
		t.Error("the validation split differs")
	case string(w.read("test")[:record]) != test[:pixels]+strings.Repeat("\x00", 13):
		t.Error("the test split differs, or has its labels")
	case streamed == train || len(streamed) != len(train) || !strings.Contains(streamed, train[:record]):
		t.Error("the training split differs, or is not shuffled")
	}
}

func TestOfficialSamplesTrain(t *testing.T) {
	w := newWorkplace(t)
	imported := func(regime string) string {
		return onCPU + wren + "dataset: {regimes: [" + regime + "], imageSize: 40, imported: {claimName: files}}"
	}
	samples := testkit.Samples(t, "pgm-samples")
	direct := w.run(imported("HeldOutTriplePairs"), "--claim files="+samples)
	w.pgm("", "import "+samples+" --image-size 40 --out packed")
	if packed := w.run(imported("HeldOutTriplePairs"), "--claim files=packed"); *packed.BestTestAccuracy != *direct.BestTestAccuracy {
		t.Errorf("from the files %+v, and from their pack %+v", direct.Results, packed.Results)
	}
	w.refuses(specs.Manifest("b", imported("Interpolation")), "run -f - --claim files="+samples, "of regime Interpolation", ".npz is of regime")

	testkit.RAVEN(t, filepath.Join(w.dir, "raven"))
	w.run(imported("Neutral"), "--claim files=raven --out out")
	if said := w.pgm("", "results -f out --by configuration"); !strings.Contains(said, "distribute_four") {
		t.Errorf("got %s", said)
	}
}
