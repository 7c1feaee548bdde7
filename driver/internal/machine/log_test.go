package machine

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAWaitSpeaksEveryThirtySeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var output strings.Builder
		log := NewLog(&output)
		for range 100 {
			log.Stage("The VM runs")
			log.Remind("Still waiting")
			time.Sleep(time.Second)
		}
		assert.Equal(t, "[  0.0s] The VM runs\n[ 30.0s] Still waiting\n[ 60.0s] Still waiting\n[ 90.0s] Still waiting\n",
			output.String())
	})
}
