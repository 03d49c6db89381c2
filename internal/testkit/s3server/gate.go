package s3server

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"pgmbench.io/pgmbench/internal/testkit"
)

// Gate stands between a client and the server.
type Gate struct {
	// Query takes the place of the server's own.
	Query string
	// Closed, while true, breaks off every request.
	Closed atomic.Bool
}

// NewGate passes requests on to the server that a query from Start names. If not nil, listener is where it listens,
// and meddle may change a request, or give a status to answer it with.
func NewGate(t testing.TB, query string, listener net.Listener, meddle func(*http.Request) (status int)) *Gate {
	values, gate := testkit.Must(url.ParseQuery(query[1:]))(t), &Gate{}
	proxy := httputil.NewSingleHostReverseProxy(testkit.Must(url.Parse(values.Get("endpoint")))(t))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if gate.Closed.Load() {
			panic(http.ErrAbortHandler)
		}
		if meddle != nil {
			if status := meddle(r); status != 0 {
				w.WriteHeader(status)
				return
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	if listener != nil {
		testkit.Check(t, server.Listener.Close())
		server.Listener = listener
	}
	server.Start()
	t.Cleanup(server.Close)
	values.Set("endpoint", server.URL)
	gate.Query = "?" + values.Encode()
	return gate
}
