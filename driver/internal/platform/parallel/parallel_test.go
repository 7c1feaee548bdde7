package parallel

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheErrorIsThatOfTheFirstTaskAndNotOfTheQuickest(t *testing.T) {
	var group Group
	group.SetLimit(2)
	quickHasEnded := make(chan struct{})
	group.Go(func() error {
		<-quickHasEnded
		return errors.New("slow")
	})
	group.Go(func() error { return errors.New("quick") })
	group.Go(func() error { // With a limit of 2, it starts only after the quick one.
		close(quickHasEnded)
		return nil
	})
	assert.EqualError(t, group.Wait(), "slow")
}
