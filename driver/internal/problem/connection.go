package problem

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"syscall"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/bounded"
)

// Connection names the reason why a request to host got no HTTP answer.
// caOption is how the user adds a trusted CA for this connection.
func Connection(err error, host, caOption string) *Problem {
	var (
		operation   *net.OpError
		dns         *net.DNSError
		unknown     x509.UnknownAuthorityError
		wrongName   x509.HostnameError
		invalid     x509.CertificateInvalidError
		unverified  *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
		networkWait net.Error
		request     *url.Error
		tooLarge    bounded.TooLargeError
	)
	if errors.As(err, &request) {
		err = request.Err // The URL may hold a password or a signature.
	}
	var p *Problem
	switch {
	case errors.As(err, &tooLarge):
		p = New(AnswerTooLarge, "the answer of %s cannot be read: %v", host, tooLarge)
	case errors.As(err, &operation) && operation.Op == "proxyconnect":
		p = New(ProxyFailed, "the proxy for %s failed: %v", host, operation.Err)
	case errors.As(err, &unknown) && unknown.Cert != nil:
		p = New(UnknownCA, "the certificate of %s is issued by %q, which is an unknown CA or a missing intermediate",
			host, unknown.Cert.Issuer).
			Advise("Trust that CA with %s, and have the server send its full chain.", caOption)
	case errors.As(err, &wrongName):
		p = New(WrongCertificateName, "the certificate of %s is for another name: %v", host, wrongName)
	case errors.As(err, &invalid) && invalid.Reason == x509.Expired:
		p = New(CertificateExpired, "the certificate of %s is expired or not yet valid: %s", host, invalid.Detail)
	case errors.As(err, &unverified), errors.As(err, &notTLS), errors.Is(err, http.ErrSchemeMismatch),
		errors.As(err, &operation) && operation.Op == "remote error":
		p = New(TLSFailed, "TLS with %s failed: %v", host, err)
	case errors.As(err, &dns):
		p = New(DNSFailed, "the name %s does not resolve: %s", dns.Name, dns.Err)
		p.Advise("%s To test it: nslookup %s", p.Remedy, dns.Name)
	case errors.Is(err, syscall.ECONNREFUSED):
		p = New(ConnectionRefused, "%s refused the connection", host)
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, &networkWait) && networkWait.Timeout():
		p = New(ConnectionTimeout, "%s did not answer in time", host)
	default:
		p = New(ConnectionFailed, "the connection to %s failed: %s",
			host, urlSecrets.ReplaceAllString(err.Error(), "$1$2[hidden]"))
		p.final = !isNetworkFault(err)
	}
	if Is(p, TLSFailed, ConnectionTimeout, ConnectionFailed) {
		p.Advise("%s To test it: curl -v https://%s", p.Remedy, host)
	}
	return p.Because(err)
}

// urlSecrets are the password and the query of a URL that an error quotes, as that of a bad redirect does.
var urlSecrets = regexp.MustCompile(`(://)[^/"]*@|(\?)[^"]*`)

// brokenConnection is for the errors of net/http that have no exported type.
var brokenConnection = regexp.MustCompile(
	`http2: |stream error: |connection error: |broken connection|connection broken|closed idle connection|chunked`)

func isNetworkFault(err error) bool {
	var operation *net.OpError
	wasCutShort := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	return wasCutShort || errors.As(err, &operation) || brokenConnection.MatchString(err.Error())
}

// Transient reports whether trying the same request again can help.
func Transient(err error) bool {
	isTemporary := Is(err, ProxyFailed, DNSFailed, ConnectionRefused, ConnectionTimeout, ConnectionFailed,
		ServerUnavailable, Truncated)
	return isTemporary && !From(err).final
}
