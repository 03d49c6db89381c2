// Package jobs builds the Jobs that train and pack, and sees each through to an outcome.
package jobs

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/sweep"
)

const (
	// MainContainer does the work, and setupContainer gives a user's own image the pgm binary.
	MainContainer  = "trainer"
	setupContainer = "setup"

	// QueueLabel hands a Job to Kueue.
	QueueLabel = "kueue.x-k8s.io/queue-name"
	// ownerLabel holds the UID of the run or benchmark, so that a pod is traced to it after its Job has gone.
	ownerLabel = "pgmbench.io/owner-uid"
	// SpecAnnotation holds a hash of the Job as it was built. The Job itself is never compared: Kueue edits it.
	SpecAnnotation = "pgmbench.io/spec-hash"

	toolsBinary     = "/pgm"
	installedBinary = "/pgmbench/bin/pgm"
)

// Images are the operator's defaults.
type Images struct {
	// Tools holds the pgm binary. It is the operator's own image.
	Tools                  string
	TrainerCPU, TrainerGPU string
}

// ForRun builds the Job that trains a run.
func ForRun(run *v1alpha1.PGMRun, images Images) *batchv1.Job {
	model := run.Spec.Settings.Implementation
	writable := claimsOf(run.Spec.Storage)
	var pod corev1.PodSpec
	if model.Image == "" {
		pod = podSpec(run, writable, "")
		main := &pod.Containers[0]
		main.Image, main.Args = cmp.Or(run.Spec.Pod.TrainerImage, images.trainer(run)), []string{"train"}
	} else {
		pod = podSpec(run, writable, installedBinary)
		main := &pod.Containers[0]
		addScratch(&pod, "pgm", "/pgmbench/bin", corev1.StorageMediumDefault)
		addScratch(&pod, "shm", "/dev/shm", corev1.StorageMediumMemory) // PyTorch's loaders need more than the default 64 MB
		setup := *main.DeepCopy()
		setup.Name, setup.Image, setup.Command = setupContainer, images.Tools, []string{toolsBinary, "task", "setup"}
		setup.Resources = resources(&run.Spec.Pod, false)
		pod.InitContainers = []corev1.Container{setup}
		main.Image, main.Command, main.Args = model.Image, literals(model.Command), literals(model.Args)
	}
	pod.ActiveDeadlineSeconds = run.Spec.Pod.ActiveDeadlineSeconds // the Job's own would count time in a queue
	return job(run, metav1.NewControllerRef(run, v1alpha1.RunKind), v1alpha1.RunLabel, pod)
}

// ForImport builds the Job that packs a regime. It takes no GPU.
func ForImport(benchmark *v1alpha1.PGMBenchmark, packing *sweep.Run, images Images) *batchv1.Job {
	run := packing.Object(benchmark)
	run.Spec.Storage = nil
	pod := podSpec(run, []v1alpha1.ObjectName{contract.PackedClaim(run.Spec.Settings.Data.Imported)}, "")
	main := &pod.Containers[0]
	main.Image, main.Command, main.Resources = images.Tools, []string{toolsBinary, "task", "import"}, resources(&run.Spec.Pod, false)
	return job(run, metav1.NewControllerRef(benchmark, v1alpha1.BenchmarkKind), v1alpha1.ImportLabel, pod)
}

func (i Images) trainer(run *v1alpha1.PGMRun) string {
	if gpus(&run.Spec.Pod) > 0 {
		return i.TrainerGPU
	}
	return i.TrainerCPU
}

func job(run *v1alpha1.PGMRun, owner *metav1.OwnerReference, nameLabel string, pod corev1.PodSpec) *batchv1.Job {
	labels := plain(run.Spec.Pod.Labels)
	labels[v1alpha1.BenchmarkLabel], labels[nameLabel], labels[ownerLabel] = run.Labels[v1alpha1.BenchmarkLabel], run.Name, string(owner.UID)
	j := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Name: run.Name, Namespace: run.Namespace, OwnerReferences: []metav1.OwnerReference{*owner},
			Labels: maps.Clone(labels), Annotations: plain(run.Spec.Pod.Annotations),
		},
		Spec: batchv1.JobSpec{
			BackoffLimit:         run.Spec.Retries,
			PodFailurePolicy:     failurePolicy(&pod),
			PodReplacementPolicy: new(batchv1.Failed),
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: run.Spec.Pod.Annotations},
				Spec:       pod,
			},
		},
	}
	if queue := run.Spec.Pod.QueueName; queue != "" {
		j.Labels[QueueLabel], j.Spec.Suspend = queue, new(true)
	}
	text, _ := json.Marshal(j) // an API type always can be written
	j.Annotations[SpecAnnotation] = sweep.Hash(string(text))
	return j.DeepCopy()
}

// failurePolicy spends retries only on crashes. The first rule that matches wins.
func failurePolicy(pod *corev1.PodSpec) *batchv1.PodFailurePolicy {
	rules := []batchv1.PodFailurePolicyRule{{
		Action:          batchv1.PodFailurePolicyActionIgnore,
		OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}},
	}}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		onExit := func(code int32, action batchv1.PodFailurePolicyAction) batchv1.PodFailurePolicyRule {
			return batchv1.PodFailurePolicyRule{Action: action, OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
				ContainerName: &container.Name, Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{code},
			}}
		}
		rules = append(rules,
			onExit(contract.ExitInterrupted, batchv1.PodFailurePolicyActionIgnore),
			onExit(contract.ExitPermanent, batchv1.PodFailurePolicyActionFailJob))
	}
	return &batchv1.PodFailurePolicy{Rules: rules}
}

func plain[Value ~string](typed map[string]Value) map[string]string {
	out := make(map[string]string, len(typed))
	for key, value := range typed {
		out[key] = string(value)
	}
	return out
}
