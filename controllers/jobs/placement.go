package jobs

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

// nodeSelector adds the platform of our images, unless the user has chosen one.
func (p Platform) nodeSelector(pod *v1alpha1.Pod) map[string]string {
	selector := map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: p.Architecture}
	for _, term := range requiredTerms(pod.Affinity) {
		for _, requirement := range term.MatchExpressions {
			delete(selector, requirement.Key)
		}
	}
	maps.Copy(selector, plain(pod.NodeSelector))
	return selector
}

func requiredTerms(a *corev1.Affinity) []corev1.NodeSelectorTerm {
	if a == nil || a.NodeAffinity == nil || a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
}

// avoiding gives the affinity with the nodes ruled out.
func avoiding(affinity *corev1.Affinity, nodes []string) *corev1.Affinity {
	if len(nodes) == 0 {
		return affinity
	}
	changed := &corev1.Affinity{}
	if affinity != nil {
		changed = affinity.DeepCopy()
	}
	if changed.NodeAffinity == nil {
		changed.NodeAffinity = &corev1.NodeAffinity{}
	}
	// Any one term admits a node, so each must rule them out. A requirement on the name takes only one value.
	terms := slices.Clone(requiredTerms(changed))
	if len(terms) == 0 {
		terms = make([]corev1.NodeSelectorTerm, 1)
	}
	for i := range terms {
		for _, node := range nodes {
			terms[i].MatchFields = append(terms[i].MatchFields,
				corev1.NodeSelectorRequirement{Key: "metadata.name", Operator: corev1.NodeSelectorOpNotIn, Values: []string{node}})
		}
	}
	changed.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: terms}
	return changed
}

// podAnnotations ask autoscalers not to move a pod that would then start from nothing. The user's own come last.
func podAnnotations(pod *v1alpha1.Pod, resumes bool) map[string]string {
	annotations := map[string]string{}
	if !resumes {
		annotations["karpenter.sh/do-not-disrupt"], annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] = "true", "false"
	}
	maps.Copy(annotations, pod.Annotations)
	return annotations
}
