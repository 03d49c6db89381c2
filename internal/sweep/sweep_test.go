package sweep

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"pgmbench.io/pgmbench/internal/testkit"
	"pgmbench.io/pgmbench/internal/testkit/specs"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties()
	os.Exit(m.Run())
}

func names(t *testing.T, spec string) (all []string) {
	for _, run := range testkit.Must(Expand(specs.Benchmark(t, spec)))(t).Runs {
		all = append(all, run.Name)
	}
	return all
}

const (
	neutral = "dataset: {regimes: [Neutral]}, "
	wren    = "models: [{name: m, architecture: WReN}], "
)

// If this fails, an upgrade would rerun users' finished work.
func TestGoldenNames(t *testing.T) {
	got := names(t, `dataset: {regimes: [HeldOutLineType], imported: {claimName: c, path: p}}, seeds: [7], models: [
		{name: a, architecture: SCL, parameters: {learningRate: 1e-4}}, {name: b, image: i, command: [c], args: [a], parameters: {x: 1}}]`)
	if got, want := append(got, names(t, neutral+wren)...), []string{"b-scl-linetype-7-crf4qf3phc", "b-own-linetype-7-v83tg4fvno", "b-wren-neutral-1-ft4ctvu7k8"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANameChangesWithAllThatDecidesAResult(t *testing.T) {
	data := func(fields string) string { return wren + "dataset: {regimes: [Neutral], " + fields + "}" }
	model := func(fields string) string { return neutral + "models: [{name: m, " + fields + "}]" }
	seen := map[string]string{}
	for _, spec := range []string{
		data(""), data("imageSize: 40"), data("train: 9"), data("validation: 9"), data("test: 9"), data("generated: {seed: 1}"),
		data("generated: {maxRules: 3}"), data("generated: {distractors: false}"), data("imported: {claimName: a}"),
		data("imported: {claimName: b}"), data("imported: {claimName: a, path: p}"),
		model("architecture: LSTM"), model("architecture: WReN, parameters: {beta: 1e-9}"), model("image: a"), model("image: b"),
		model("image: a, command: [x, z]"), model("image: a, command: [x z]"), model("image: a, command: [x], args: [z]"), model("image: a, parameters: {beta: 0}"),
		neutral + wren + "seeds: [2]", neutral + wren + "training: {maxEpochs: 9}", neutral + wren + "training: {patience: 9}",
		neutral + wren + "training: {precision: TF32}",
	} {
		name := names(t, spec)[0]
		if other, taken := seen[name[len(name)-hashLength:]]; taken {
			t.Errorf("%s has the hash of %s", spec, other)
		}
		seen[name[len(name)-hashLength:]] = spec
	}
}

func TestEveryCellGetsASeedBeforeAnyGetsTwoAndEqualRunsAreShared(t *testing.T) {
	plan := testkit.Must(Expand(specs.Benchmark(t, neutral+`seeds: [5, 3], models: [
		{name: plain, architecture: WReN}, {name: swept, architecture: WReN, sweep: {beta: [10, 0]}}]`)))(t)
	var got []string
	for _, run := range plan.Runs {
		got = append(got, fmt.Sprint(run.Model, run.Settings.Seed, run.Settings.Parameters["beta"]))
	}
	if want := []string{"plain5 0", "swept5 10", "plain3 0", "swept3 10"}; !slices.Equal(got, want) || plan.Cells[1].Points[0].Runs[0] != plan.Runs[0] {
		t.Errorf("got %q, want %q, with the first shared", got, want)
	}
}

func TestAHugeSweepIsRefusedWithoutExpandingIt(t *testing.T) {
	values := make([]string, 100)
	for i := range values {
		values[i] = fmt.Sprint(i)
	}
	sweep := ""
	for key := range 8 {
		sweep += fmt.Sprintf("k%d: [%s], ", key, strings.Join(values, ", "))
	}
	_, err := Expand(specs.Benchmark(t, neutral+"models: [{name: m, image: i, sweep: {"+sweep+"}}]"))
	testkit.Refused(t, err, "10000000000000000 runs", "the limit is 5000")
}

func TestNamesAreValidAndDifferBetweenBenchmarks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stem := rapid.StringMatching(`[a-z0-9]{1,20}([.-][a-z0-9]{1,20}){0,2}`).Draw(t, "name")
		a, b := childName(stem+"a", "blindresnet-triplepairs-1", "x"), childName(stem+"b", "blindresnet-triplepairs-1", "x")
		if problems := validation.IsDNS1123Label(a); len(problems) > 0 || a == b {
			t.Fatalf("%s and %s: %v", a, b, problems)
		}
	})
}
