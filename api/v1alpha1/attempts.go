package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Fault says who is to blame for a pod that ended without its result.
type Fault string

// The faults.
const (
	// RunFault spends a retry, or fails the run at once.
	RunFault Fault = "Run"
	// NodeFault sends the run to another node.
	NodeFault Fault = "Node"
	// ServiceFault makes the run wait.
	ServiceFault Fault = "Service"
	// NoFault is the cluster's ordinary business, such as preemption.
	NoFault Fault = "None"
)

// Attempts is the record of the pods that ended without a result.
type Attempts struct {
	// retries counts the new starts after a crash. spec.retries bounds it.
	// +optional
	Retries int `json:"retries,omitempty"`
	// restarts counts the new starts that cost no retry, as the run was not to blame. Each reason has its own bound.
	// +optional
	Restarts int `json:"restarts,omitempty"`
	// setbacks counts those pods by the reason for which they ended.
	// +optional
	Setbacks map[string]int `json:"setbacks,omitempty"`
	// lastSetback is the latest of them.
	// +optional
	LastSetback *Setback `json:"lastSetback,omitempty"`
	// avoidedNodes are the nodes that were to blame.
	// +listType=atomic
	// +optional
	AvoidedNodes []AvoidedNode `json:"avoidedNodes,omitempty"`
	// counted holds the UIDs of the last few pods and Jobs in this record, so that none is counted twice.
	// +listType=atomic
	// +optional
	Counted []types.UID `json:"counted,omitempty"`
}

// Setback is a pod's end without a result.
type Setback struct {
	// reason is the cause in a word, such as NoGPU.
	Reason string `json:"reason"`
	// fault is Run, Node, Service or None.
	Fault Fault `json:"fault"`
	// message is the cause in full.
	Message string `json:"message"`
	// node is where the pod ran.
	// +optional
	Node string `json:"node,omitempty"`
	// job is the UID of the pod's Job.
	// +optional
	Job types.UID `json:"job,omitempty"`
	// time is when the end was seen.
	Time metav1.Time `json:"time"`
	// overcome says that a later pod has got going.
	// +optional
	Overcome bool `json:"overcome,omitempty"`
}

// AvoidedNode is a node that new Jobs keep away from for a while.
type AvoidedNode struct {
	// name is the node's.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// reason is that of the setback there.
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason"`
	// until is when the node gets another chance.
	Until metav1.Time `json:"until"`
}
