package v1alpha1

// Revisions count the mends that changed what a built-in model computes. They are part of a run's name, so a mended
// model trains again, and the others do not. Both are 0 in release 0.1.0.
type Revisions struct {
	// architectureRevision counts the mends to the built-in model.
	// +optional
	ArchitectureRevision int `json:"architectureRevision,omitempty"`
	// precisionRevision counts the mends to how the built-in models compute in the run's precision.
	// +optional
	PrecisionRevision int `json:"precisionRevision,omitempty"`
}

// Raise one of these with a mend, and name the rows that will train again in the changelog.
var (
	architectureRevisions = map[Architecture]int{
		"SCL":  1, // the authors' network; revision 0 is WideSCL
		"MLRN": 1, // the input has its scale
	}
	precisionRevisions = map[Precision]int{
		BFloat16: 1, // what tells the candidates apart stays in Float32
	}
)

// Revisions are those of this release. A user's own model has none.
func (a Architecture) Revisions(precision Precision) Revisions {
	if a == "" {
		return Revisions{}
	}
	return Revisions{architectureRevisions[a], precisionRevisions[precision]}
}
