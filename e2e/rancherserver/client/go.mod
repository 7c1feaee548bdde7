// A stand-in for Rancher's generated API client, which cannot be had as a module at this version.
// It holds the names that Rancher's login and settings code mentions, so that the rest compiles.
module github.com/rancher/rancher/pkg/client

go 1.25.7
