package testkit

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
)

// FreeAddress gives a port of this machine that nothing listens on.
func FreeAddress(t T) string {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	return listener.Addr().String()
}

// Serve answers at an address from FreeAddress, until the test ends.
func Serve(t T, address string, handler http.Handler) {
	server, listener := &http.Server{Handler: handler}, Must(net.Listen("tcp", address))(t)
	go func() { _ = server.Serve(listener) }() // it ends by being closed
	t.Cleanup(func() { Check(t, server.Close()) })
}

// Overlay makes a kustomization on a folder of config/, with more fields.
func Overlay(t T, base, fields string) string {
	dir := t.TempDir()
	relative := Must(filepath.Rel(dir, Path("config", base)))(t)
	Check(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), fmt.Appendf(nil, "resources: [%q]\n%s\n", relative, fields), 0o600))
	return dir
}

// RAVEN lays the two RAVEN samples out as a dataset, with each in every split.
func RAVEN(t T, dir string) {
	for _, configuration := range []string{"center_single", "distribute_four"} {
		sample := Must(os.ReadFile(Samples(t, "raven-samples", configuration, "RAVEN_0_train.npz")))(t)
		Check(t, os.MkdirAll(filepath.Join(dir, configuration), 0o755))
		for _, split := range []string{"train", "val", "test"} {
			Check(t, os.WriteFile(filepath.Join(dir, configuration, "RAVEN_0_"+split+".npz"), sample, 0o644))
		}
	}
}
