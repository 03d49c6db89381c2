// Package health writes a phase and its conditions as kstatus, Flux and Argo CD read them.
package health

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

// Verdict says what state something is in, and why.
type Verdict struct {
	Phase           v1alpha1.Phase
	Reason, Message string
	// Stalled says that only a change can help although the phase is not Failed.
	Stalled bool
}

// Of reads the verdict back from a status.
func Of(state *v1alpha1.State) Verdict {
	v := Verdict{Phase: state.Phase}
	if ready := meta.FindStatusCondition(state.Conditions, v1alpha1.ReadyCondition); ready != nil {
		v.Reason, v.Message = ready.Reason, ready.Message
	}
	return v
}

// WriteTo sets the phase, the conditions and the generation together.
func (v Verdict) WriteTo(state *v1alpha1.State, generation int64) {
	state.Phase, state.ObservedGeneration = v.Phase, generation
	condition := func(kind string, status metav1.ConditionStatus) metav1.Condition {
		return metav1.Condition{Type: kind, Status: status, Reason: v.Reason, Message: v.Message, ObservedGeneration: generation}
	}
	ready := metav1.ConditionFalse
	if v.Phase == v1alpha1.Succeeded {
		ready = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&state.Conditions, condition(v1alpha1.ReadyCondition, ready))

	// These two are present only while true, and never together.
	stalled := v.Stalled || v.Phase == v1alpha1.Failed
	working := v.Phase == v1alpha1.Pending || v.Phase == v1alpha1.Running
	for kind, holds := range map[string]bool{v1alpha1.StalledCondition: stalled, v1alpha1.ReconcilingCondition: working && !stalled} {
		if holds {
			meta.SetStatusCondition(&state.Conditions, condition(kind, metav1.ConditionTrue))
		} else {
			meta.RemoveStatusCondition(&state.Conditions, kind)
		}
	}
}

// Reasons that more than one package tells apart.
const (
	// ReasonStarting is the ordinary wait for a pod. A pending run with another reason is held up.
	ReasonStarting  = "Starting"
	ReasonSucceeded = "Succeeded"
)
