package diagnose

// ProbeScript is what runs in a guest.
var ProbeScript = probeScript

// KnownCauses are the rows of the table.
var KnownCauses = knownCauses

// WithGuests has the request ask probe in place of SSH.
func (r Request) WithGuests(probe func(machine string) (string, error)) Request {
	r.SSH, r.probe = true, probe
	return r
}
