package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Execution says where and how runs are carried out. But for pod.trainerImage, none of it decides a result, so a change
// reruns nothing that succeeded. It does reach the runs that are waiting or have failed.
type Execution struct {
	// retries is how often a crashed run is tried again. Preemption, a faulty node and storage that is away spend
	// none, and an error that would only repeat is not retried.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Retries *int32 `json:"retries,omitempty"`

	// storage keeps checkpoints, weights and metrics. Without it, an interrupted run starts again.
	// +optional
	Storage *Storage `json:"storage,omitempty"`

	// pod places the training pods.
	// +kubebuilder:default={}
	// +optional
	Pod Pod `json:"pod,omitzero"`
}

// Storage is a claim or a bucket. Files go under NAMESPACE/BENCHMARK/RUN, and the operator never deletes them.
//
// +kubebuilder:validation:XValidation:rule="has(self.claimName) != has(self.url)",message="set exactly one of claimName and url"
// +kubebuilder:validation:XValidation:rule="has(self.url) || !has(self.secretName)",message="secretName needs url"
type Storage struct {
	// claimName is a PersistentVolumeClaim. Pods on several nodes need ReadWriteMany.
	// +optional
	ClaimName ObjectName `json:"claimName,omitempty"`

	// url is gs://BUCKET/PREFIX or s3://BUCKET/PREFIX. The query of the latter may set region, endpoint and use_path_style.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^(s3|gs)://[^/?@\s]+([/?]\S*)?$`
	// +optional
	URL string `json:"url,omitempty"`

	// secretName is a Secret whose keys become variables of the pod, such as AWS_ACCESS_KEY_ID or GOOGLE_CREDENTIALS.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`
}

// Pod places the training pods. No field grants more than the restricted Pod Security Standard does.
type Pod struct {
	// gpus is the number of GPUs for a run. 0 trains on the CPU. A built-in model asks for at most one.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=16
	// +optional
	GPUs *int32 `json:"gpus,omitempty"`

	// gpuResourceName is the resource to ask for. Unset, it is nvidia.com/gpu. Its NoSchedule taint is tolerated.
	// +kubebuilder:validation:MaxLength=316
	// +kubebuilder:validation:XValidation:rule="self.contains('/') && !format.qualifiedName().validate(self).hasValue()",message="must be an extended resource name, such as nvidia.com/mig-1g.10gb"
	// +optional
	GPUResourceName string `json:"gpuResourceName,omitempty"`

	// resources are the trainer's CPU and memory. Unset, the requests are 4 CPUs and 6Gi with a GPU, and 1 CPU and 2Gi
	// without. The trainer runs a thread for each CPU of its limit, or else of its request.
	// +optional
	Resources Resources `json:"resources,omitzero"`

	// activeDeadlineSeconds fails a run whose pod has been on a node for this long. Time in a queue does not count.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`

	// nodeSelector limits the pods to nodes with these labels.
	// +optional
	NodeSelector Labels `json:"nodeSelector,omitempty"`

	// affinity is the pods' affinity. The nodes that a run avoids are added to it.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// tolerations let the pods run on tainted nodes.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// priorityClassName is the pods' PriorityClass.
	// +optional
	PriorityClassName ObjectName `json:"priorityClassName,omitempty"`

	// runtimeClassName is the pods' RuntimeClass.
	// +optional
	RuntimeClassName ObjectName `json:"runtimeClassName,omitempty"`

	// serviceAccountName is the pods' account, for pull secrets or a cloud identity. Its API token is not mounted.
	// +optional
	ServiceAccountName ObjectName `json:"serviceAccountName,omitempty"`

	// runAsUser is the pods' user ID, for claims that belong to one. Unset, it is 65532, or on OpenShift the
	// one that the namespace is given.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	RunAsUser *int64 `json:"runAsUser,omitempty"`

	// fsGroup makes Kubernetes give this group every file of the claims that a pod writes. Unset, only an empty claim is
	// given to the pods' group.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	FSGroup *int64 `json:"fsGroup,omitempty"`

	// imagePullSecrets name the Secrets for private registries.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// env adds variables to the trainer. Names that begin with PGM_ are the operator's.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(e, !e.name.startsWith('PGM_'))",message="names that begin with PGM_ are reserved"
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty"`

	// labels are added to the Jobs and pods.
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.startsWith('pgmbench.io/'))",message="labels under pgmbench.io/ are reserved"
	// +optional
	Labels Labels `json:"labels,omitempty"`

	// annotations are added to the Jobs and pods.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(k, !format.qualifiedName().validate(k).hasValue())",message="every key must be a qualified name"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.startsWith('container.apparmor.security.beta.kubernetes.io/'))",message="may not change the AppArmor profile"
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// queueName hands the Jobs to this Kueue LocalQueue.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	// +optional
	QueueName string `json:"queueName,omitempty"`

	// trainerImage replaces the operator's image for the built-in models. Another tag or digest makes other runs.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^\S+$`
	// +optional
	TrainerImage string `json:"trainerImage,omitempty"`
}

// Resources are a container's requests and limits.
type Resources struct {
	// requests are what the scheduler reserves.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// limits are the most that the container may use.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// Labels are Kubernetes labels.
//
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule="self.all(k, !format.qualifiedName().validate(k).hasValue())",message="every key must be a qualified name"
type Labels map[string]LabelValue

// LabelValue is the value of a label.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`
type LabelValue string
