package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
)

const (
	defaultUser        = 65532
	defaultGPUResource = "nvidia.com/gpu"
)

// podSpec is a restricted pod with one container, which lacks only its image and command.
func podSpec(run *v1alpha1.PGMRun, writable []v1alpha1.ObjectName, binary string) corev1.PodSpec {
	p := &run.Spec.Pod
	user := ptr.Deref(p.RunAsUser, defaultUser)
	pod := corev1.PodSpec{
		Containers:                    []corev1.Container{container(run, binary)},
		RestartPolicy:                 corev1.RestartPolicyNever,
		TerminationGracePeriodSeconds: new(int64(contract.GracePeriod.Seconds())),
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: &user, RunAsGroup: &user,
			FSGroup: cmp.Or(p.FSGroup, &user), FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		NodeSelector:       plain(p.NodeSelector),
		Tolerations:        slices.Clone(p.Tolerations),
		PriorityClassName:  string(p.PriorityClassName),
		ServiceAccountName: string(p.ServiceAccountName),
		ImagePullSecrets:   p.ImagePullSecrets,
	}
	if p.RuntimeClassName != "" {
		pod.RuntimeClassName = new(string(p.RuntimeClassName))
	}
	if gpus(p) > 0 {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key: string(gpuResource(p)), Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule,
		})
	}
	addScratch(&pod, "tmp", "/tmp", corev1.StorageMediumDefault)
	addClaims(&pod, run.Spec.Settings.Data.Imported, writable)
	return pod
}

func container(run *v1alpha1.PGMRun, binary string) corev1.Container {
	task := contract.NewTask(run, claimPath)
	task.OutcomePath = corev1.TerminationMessagePathDefault
	c := corev1.Container{
		Name:      MainContainer,
		Resources: resources(&run.Spec.Pod, true),
		// A crash that writes no outcome still gets its last words into the status.
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
	for _, variable := range task.Variables(binary) {
		c.Env = append(c.Env, corev1.EnvVar{Name: variable[0], Value: literal(variable[1])})
	}
	// Without a limit, limits.cpu would be the whole node, which other pods share.
	cpu := "requests.cpu"
	if _, limited := c.Resources.Limits[corev1.ResourceCPU]; limited {
		cpu = "limits.cpu"
	}
	c.Env = append(c.Env, corev1.EnvVar{Name: contract.MilliCPUsVariable, ValueFrom: &corev1.EnvVarSource{
		ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: cpu, Divisor: resource.MustParse("1m")},
	}})
	// An image has no account for the pod's user, and PyTorch fails unless it finds a name for it.
	for _, preset := range []corev1.EnvVar{{Name: "HOME", Value: "/tmp"}, {Name: "USER", Value: "pgmbench"}} {
		if !slices.ContainsFunc(run.Spec.Pod.Env, func(e corev1.EnvVar) bool { return e.Name == preset.Name }) {
			c.Env = append(c.Env, preset)
		}
	}
	c.Env = append(c.Env, run.Spec.Pod.Env...)
	if storage := run.Spec.Storage; storage != nil && storage.SecretName != "" {
		c.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: string(storage.SecretName)},
		}}}
	}
	return c
}

// resources adds the GPUs, if wanted, and a request for whichever of CPU and memory the user has not set.
func resources(p *v1alpha1.Pod, wantsGPUs bool) corev1.ResourceRequirements {
	r := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	maps.Copy(r.Requests, p.Resources.Requests)
	maps.Copy(r.Limits, p.Resources.Limits)
	delete(r.Requests, gpuResource(p))
	delete(r.Limits, gpuResource(p))
	defaults := map[corev1.ResourceName]string{corev1.ResourceCPU: "1", corev1.ResourceMemory: "2Gi"}
	if wantsGPUs && gpus(p) > 0 {
		defaults = map[corev1.ResourceName]string{corev1.ResourceCPU: "4", corev1.ResourceMemory: "6Gi"}
		count := *resource.NewQuantity(gpus(p), resource.DecimalSI)
		r.Requests[gpuResource(p)], r.Limits[gpuResource(p)] = count, count
	}
	for name, amount := range defaults {
		_, requested := r.Requests[name]
		if _, limited := r.Limits[name]; !requested && !limited {
			r.Requests[name] = resource.MustParse(amount)
		}
	}
	return r
}

func gpus(p *v1alpha1.Pod) int64 { return int64(ptr.Deref(p.GPUs, 0)) }

func gpuResource(p *v1alpha1.Pod) corev1.ResourceName {
	return corev1.ResourceName(cmp.Or(p.GPUResourceName, defaultGPUResource))
}

func claimPath(claim v1alpha1.ObjectName) string { return "/claims/" + string(claim) }

func claimsOf(storage *v1alpha1.Storage) []v1alpha1.ObjectName {
	if storage == nil || storage.ClaimName == "" {
		return nil
	}
	return []v1alpha1.ObjectName{storage.ClaimName}
}

// addClaims mounts each claim once, since a pod with one claim as two volumes never starts.
func addClaims(pod *corev1.PodSpec, imported *v1alpha1.Imported, writable []v1alpha1.ObjectName) {
	claims := slices.Clone(writable)
	if imported != nil {
		claims = append(claims, imported.ClaimName, contract.PackedClaim(imported))
	}
	slices.Sort(claims)
	for i, claim := range slices.Compact(claims) {
		readOnly := !slices.Contains(writable, claim)
		addVolume(pod, corev1.VolumeMount{Name: fmt.Sprint("claim-", i), MountPath: claimPath(claim), ReadOnly: readOnly}, corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: string(claim), ReadOnly: readOnly},
		})
	}
}

func addScratch(pod *corev1.PodSpec, name, path string, medium corev1.StorageMedium) {
	addVolume(pod, corev1.VolumeMount{Name: name, MountPath: path}, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium}})
}

func addVolume(pod *corev1.PodSpec, mount corev1.VolumeMount, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: mount.Name, VolumeSource: source})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, mount)
}

// literal keeps the kubelet from expanding $(NAME) in a user's text.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func literals(texts []string) (escaped []string) {
	for _, text := range texts {
		escaped = append(escaped, literal(text))
	}
	return escaped
}
