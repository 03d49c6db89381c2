package manifest

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/config/crd"
)

// checks are the API server's own, made from the CRD.
type checks struct {
	structure *schema.Structural
	values    validation.SchemaValidator
	rules     *cel.Validator
}

var loadChecks = sync.OnceValues(func() (c checks, err error) {
	var definition apiextensionsv1.CustomResourceDefinition
	var root apiextensions.JSONSchemaProps
	if err = yaml.Unmarshal(crd.Benchmark, &definition); err != nil {
		return c, err
	}
	err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &root, nil)
	if err != nil {
		return c, err
	}
	if c.structure, err = schema.NewStructural(&root); err != nil {
		return c, err
	}
	c.rules = cel.NewValidator(c.structure, true, celconfig.PerCallLimit)
	c.values, _, err = validation.NewSchemaValidator(&root)
	return c, err
})

// admit takes the API server's steps in its order: unknown fields, defaults, values, and then rules.
func admit(object *unstructured.Unstructured) (*v1alpha1.PGMBenchmark, error) {
	if object.GroupVersionKind() != v1alpha1.BenchmarkKind {
		return nil, fmt.Errorf("want kind %s of apiVersion %s, not %q of %q",
			v1alpha1.BenchmarkKind.Kind, v1alpha1.GroupVersion, object.GetKind(), object.GetAPIVersion())
	}
	c, err := loadChecks()
	if err != nil {
		return nil, err
	}
	content := object.Object
	meta, hasMeta, unknown, err := objectmeta.GetObjectMetaWithOptions(content, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return nil, fmt.Errorf("metadata: %w", err)
	} else if !hasMeta {
		meta = &metav1.ObjectMeta{}
	}
	var problems []string
	unknown = append(unknown, pruning.PruneWithOptions(content, c.structure, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	for _, path := range unknown {
		problems = append(problems, fmt.Sprintf("unknown field %q", path))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(content, c.structure)
	defaulting.Default(content, c.structure)

	invalid := metavalidation.ValidateObjectMeta(meta, meta.Namespace != "", metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	invalid = append(invalid, validation.ValidateCustomResource(nil, content, c.values)...)
	invalid = append(invalid, listtype.ValidateListSetsAndMaps(nil, c.structure, content)...)
	if len(invalid) == 0 {
		invalid, _ = c.rules.Validate(context.Background(), nil, c.structure, content, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, problem := range invalid {
		problems = append(problems, problem.Error())
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("the PGMBenchmark %q is invalid:\n* %s", meta.Name, strings.Join(problems, "\n* "))
	}
	benchmark := &v1alpha1.PGMBenchmark{}
	return benchmark, runtime.DefaultUnstructuredConverter.FromUnstructured(content, benchmark)
}
