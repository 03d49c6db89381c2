package testkit

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// FreeAddress gives a port of this machine that nothing listens on.
func FreeAddress(t T) string {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	return listener.Addr().String()
}

// Overlay makes a kustomization on a folder of config/, with more fields.
func Overlay(t T, base, fields string) string {
	dir := t.TempDir()
	relative := Must(filepath.Rel(dir, Path("config", base)))(t)
	Check(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), fmt.Appendf(nil, "resources: [%q]\n%s\n", relative, fields), 0o600))
	return dir
}
