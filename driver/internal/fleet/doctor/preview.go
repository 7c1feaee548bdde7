package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/manifest"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/preflight"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Preview builds the objects that create would store now. It hides the Secret's data unless showsSecrets is set.
func (e *Exam) Preview(ctx context.Context, showsSecrets bool) (manifest.Objects, problem.Report) {
	inspected := assumedResult(e.Input.Spec)
	if e.Client != nil {
		inspected = e.doctor.shared.Inspect(ctx, e.Client, e.Input, preflight.ForPreview, 1)
	}
	report := problem.Combine(inspected.Checks)
	// A name in use is no error here: the user may be previewing an existing machine's options.
	report.Errors = slices.DeleteFunc(report.Errors, func(p *problem.Problem) bool {
		return p.Code == problem.NameTaken
	})
	if report.Err() != nil {
		return manifest.Objects{}, report
	}
	objects, err := manifest.Build(e.Input.Spec, exampleIdentity(e.Input), inspected.Facts, inspected.FreeAddresses)
	report.Add(err)
	if err == nil {
		makeReadable(objects.Secret, showsSecrets)
	}
	return objects, report
}

// assumedResult replaces Harvester's answers when offline: the newest version, default modes, and no address in use.
func assumedResult(s *spec.Spec) (result preflight.Result) {
	result.Facts.Volumes = map[string]manifest.Volume{}
	for _, disk := range s.Disks {
		volume := manifest.Volume{Class: cmp.Or(disk.Class, "chosen-at-create")}
		if disk.Image.Name != "" {
			volume.Image, volume.ImageClass = disk.Image.String(), volume.Class
		}
		result.Facts.Volumes[disk.Name] = volume
	}
	addresses, err := ipam.NewBook().Example(s)
	result.FreeAddresses, result.Checks = addresses, only(problem.CheckOf("free addresses", err))
	return result
}

func makeReadable(secret *corev1.Secret, show bool) {
	secret.StringData = map[string]string{}
	for key, value := range secret.Data {
		if !show {
			value = fmt.Appendf(nil, "(%d bytes, hidden without --show-secrets)", len(value))
		}
		if utf8.Valid(value) {
			secret.StringData[key] = string(value)
			delete(secret.Data, key)
		}
	}
}
