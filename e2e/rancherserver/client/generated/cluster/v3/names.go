// Package client is a stand-in. Its values are placeholders, which no test depends on.
package client

const (
	ClusterAuthTokenType     = "ClusterAuthTokenType"
	ClusterUserAttributeType = "ClusterUserAttributeType"
)
