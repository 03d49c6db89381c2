package v1alpha1

// Regime is a way to make the test split differ from the training split.
//
// +kubebuilder:validation:Enum=Neutral;Interpolation;Extrapolation;HeldOutShapeColor;HeldOutLineType;HeldOutTriples;HeldOutTriplePairs;HeldOutAttributePairs
type Regime string

// The paper's settings, which are the defaults.
const (
	DefaultImageSize  = 80
	DefaultTrain      = 1_200_000
	DefaultValidation = 20_000
	DefaultTest       = 200_000
	DefaultMaxRules   = 4
)

// Dataset says which puzzles to use.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.generated) && has(self.imported))",message="set generated or imported, not both"
// +kubebuilder:validation:XValidation:rule="!has(self.generated) || self.generated.maxRules >= 2 || !self.regimes.exists(r, r in ['HeldOutTriplePairs', 'HeldOutAttributePairs'])",message="HeldOutTriplePairs and HeldOutAttributePairs need at least 2 rules a puzzle",fieldPath=".generated.maxRules"
type Dataset struct {
	// regimes are the generalisation regimes to run. RAVEN data is Neutral.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	Regimes []Regime `json:"regimes"`

	Puzzles `json:",inline"`
}

// Puzzles holds the settings that all regimes of a dataset share.
type Puzzles struct {
	// imageSize is the side of a panel in pixels.
	// +kubebuilder:default=80
	// +kubebuilder:validation:Minimum=32
	// +kubebuilder:validation:Maximum=160
	// +optional
	ImageSize int `json:"imageSize,omitempty"`

	// train is the number of training puzzles. Unset, it is 1,200,000 generated ones, or all imported ones.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000000
	// +optional
	Train int `json:"train,omitempty"`

	// validation is the number of validation puzzles. Unset, it is 20,000 generated ones, or all imported ones.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=5000000
	// +optional
	Validation int `json:"validation,omitempty"`

	// test is the number of test puzzles. Unset, it is 200,000 generated ones, or all imported ones.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=5000000
	// +optional
	Test int `json:"test,omitempty"`

	// generated has each pod draw its own puzzles, so it needs no volume. It is the default source.
	// +optional
	Generated *Generated `json:"generated,omitempty"`

	// imported reads official PGM or RAVEN files from a claim.
	// +optional
	Imported *Imported `json:"imported,omitempty"`
}

// Generated holds the generator's settings.
type Generated struct {
	// seed picks the puzzles. It does not change what a regime holds out.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=4294967295
	// +optional
	Seed int64 `json:"seed,omitempty"`

	// maxRules is the most rules in a puzzle.
	// +kubebuilder:default=4
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4
	// +optional
	MaxRules int `json:"maxRules,omitempty"`

	// distractors lets attributes without a rule vary at random.
	// +kubebuilder:default=true
	// +optional
	Distractors *bool `json:"distractors,omitempty"`
}

// Imported says where official files are.
type Imported struct {
	// claimName is the PersistentVolumeClaim that holds archives, unpacked folders or packed data.
	ClaimName ObjectName `json:"claimName"`

	// path is a folder or an archive in the claim. Unset, it is the whole claim.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('/') && !('..' in self.split('/'))",message="must be relative to the claim, without '..'"
	// +optional
	Path string `json:"path,omitempty"`

	// packedClaimName is the claim that takes the packed data, in its folder pgmbench-packed. Unset, it is claimName.
	// Set it if claimName is read-only.
	// +optional
	PackedClaimName ObjectName `json:"packedClaimName,omitempty"`
}

// ObjectName names another object.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ObjectName string
