package fleet

import (
	"cmp"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher/terraform"
)

// plans has a document for each of the files that is a Terraform plan or state, and nil for any other.
type plans struct {
	documents []*terraform.Document
	// hidesSensitive leaves out the values that are marked so. hasSensitive says that objects has met one.
	hidesSensitive, hasSensitive bool
}

// withPlans calls read to build the fleet. If a plan has sensitive values, it builds the Public fleet too.
func withPlans(files Files, read func(Files, *plans) (*Fleet, error)) (*Fleet, error) {
	p := &plans{documents: make([]*terraform.Document, len(files.Contents))}
	for i, content := range files.Contents {
		var err error
		p.documents[i], err = terraform.Read(content)
		files.Err = cmp.Or(files.Err, err)
	}
	f, err := read(files, p)
	if p.hidesSensitive = true; err == nil && p.hasSensitive {
		f.Public, err = read(files, p)
	}
	return f, err
}

// objects returns the objects of one file, and reports whether the file is a plan.
func (p *plans) objects(file int) (_ terraform.Objects, isPlan bool, _ error) {
	if p.documents[file] == nil {
		return terraform.Objects{}, false, nil
	}
	planned, err := p.documents[file].Objects(p.hidesSensitive)
	p.hasSensitive = p.hasSensitive || planned.HasSensitive
	return planned, true, err
}
