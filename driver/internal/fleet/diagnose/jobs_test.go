package diagnose

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

func TestTheDriversOwnErrorIsFoundInAJobsOutput(t *testing.T) {
	const warning = "(shop-a) [  0.1s] Warning: SmallMachine: the machine has 1 CPU and 2 GiB. Raise it.\n"
	found := ownProblem(warning +
		"error creating machine: CreateError: ImageMissing: there is no image lab/ubuntu-24.4. Did you mean img?\n")
	assert.Equal(t, &problem.Problem{
		Code:   problem.ImageMissing,
		Seen:   "there is no image lab/ubuntu-24.4",
		Remedy: "Did you mean img?",
	}, found)
	assert.Nil(t,
		ownProblem(warning+"[ 30.0s] Still waiting: Unschedulable: no host\nError creating machine: timed out"))
}

func TestARemedyOfTwoSentencesStaysWhole(t *testing.T) {
	sent := problem.New(problem.ConnectionTimeout, "harvester.example.com did not answer in time")
	assert.Equal(t, sent, ownProblem("Error creating machine: "+sent.Error()+"\n"))
}

func FuzzOwnProblem(f *testing.F) {
	f.Add("Error: CreateError: ImageMissing: there is no image. Did you mean img?")
	f.Fuzz(func(t *testing.T, output string) {
		if found := ownProblem(output); found != nil {
			require.True(t, found.Code.IsKnown())
			require.Contains(t, output, string(found.Code)+": ")
			require.NotContains(t, found.Error(), "\n")
		}
	})
}
