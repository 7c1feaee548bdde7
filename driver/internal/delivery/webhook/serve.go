package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

const (
	// checkInterval is how soon a certificate or registration that someone has overwritten is repaired.
	checkInterval = 10 * time.Second
	// drainTime lets the API server learn that this pod is going, before it stops answering.
	drainTime = 3 * time.Second
)

// Routes returns the hooks' handlers, which work until ctx ends.
func Routes(ctx context.Context, server rancher.Server, namespace string, logger *log.Logger) *http.ServeMux {
	r := newReviewer(server, namespace, logger)
	go r.followMachines(ctx)
	return r.routes()
}

// Serve answers until ctx ends. namespace is the chart's namespace.
func Serve(
	ctx context.Context, server rancher.Server, namespace string, listener net.Listener, logger *log.Logger,
) error {
	var certificate atomic.Pointer[tls.Certificate]
	routes := Routes(ctx, server, namespace, logger)
	routes.HandleFunc("GET /ready", func(w http.ResponseWriter, _ *http.Request) {
		if time.Now().After(certificate.Load().Leaf.NotAfter) {
			http.Error(w, "the certificate has expired", http.StatusServiceUnavailable)
		}
	})
	web := &http.Server{
		Handler: routes,
		TLSConfig: &tls.Config{
			MinVersion: tls.VersionTLS12,
			// In a burst the API server opens a connection for each pod, and resumes no session.
			CurvePreferences:       []tls.CurveID{tls.X25519, tls.CurveP256},
			SessionTicketsDisabled: true,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
				if current := certificate.Load(); current != nil {
					return current, nil
				}
				return nil, errors.New("there is no certificate yet")
			},
		},
		ReadTimeout:  reviewTimeout,
		WriteTimeout: 2 * reviewTimeout,
		IdleTimeout:  5 * time.Minute,
		ErrorLog:     log.New(io.Discard, "", 0), // Each liveness probe would be a failed handshake.
	}
	failure := make(chan error, 1)
	go func() { failure <- web.ServeTLS(listener, "", "") }()

	for said := ""; ; {
		checking, cancel := context.WithTimeout(ctx, checkInterval)
		current, err := keepCertificate(checking, server.Client, namespace)
		cancel()
		state, pause := "Serving", checkInterval
		if err == nil {
			certificate.Store(current)
		} else {
			state, pause = "The certificate cannot be kept: "+problem.From(err).Seen, time.Second
		}
		if state != said && ctx.Err() == nil {
			logger.Print(state)
			said = state
		}
		select {
		case <-time.After(pause):
		case err := <-failure:
			return err
		case <-ctx.Done():
			time.Sleep(drainTime)
			ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), reviewTimeout)
			defer cancel()
			return web.Shutdown(ending)
		}
	}
}
