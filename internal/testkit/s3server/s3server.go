// Package s3server gives a test a real S3 server.
package s3server

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob" // registers s3://

	"pgmbench.io/pgmbench/internal/testkit"
)

// Start runs a server with the bucket "results", sets its credentials, and gives the query of a URL that reaches it.
func Start(t testing.TB) string {
	dir := t.TempDir()
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	identities := `{"identities": [{"name": "test", "credentials": [{"accessKey": "test", "secretKey": "test-secret"}], "actions": ["Admin", "Read", "Write", "List"]}]}`
	testkit.Check(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	arguments := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=16", "-volume.max=50", "-volume.minFreeSpace=0",
		"-master.telemetry=false", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	ports := map[string]string{}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		for _, flag := range []string{part + ".port", part + ".port.grpc"} {
			_, ports[flag], _ = net.SplitHostPort(testkit.FreeAddress(t))
			arguments = append(arguments, "-"+flag+"="+ports[flag])
		}
	}
	var log strings.Builder
	server := exec.Command(testkit.Tool(t, "s3/bin/weed"), arguments...)
	server.Dir, server.Stderr, server.SysProcAttr = dir, &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	testkit.Check(t, server.Start())
	t.Cleanup(func() {
		testkit.Check(t, server.Process.Kill())
		if _ = server.Wait(); t.Failed() { // it reports the kill
			t.Logf("the S3 server's log ends:\n%s", log.String()[max(0, log.Len()-2000):])
		}
	})

	query := fmt.Sprintf("?region=us-east-1&use_path_style=true&endpoint=http://127.0.0.1:%s", ports["s3.port"])
	bucket := testkit.Must(blob.OpenBucket(t.Context(), "s3://results"+query))(t)
	defer bucket.Close()
	var err error
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		// A bucket is a folder of the filer.
		if made, err := http.Post("http://127.0.0.1:"+ports["filer.port"]+"/buckets/results/", "", nil); err == nil {
			made.Body.Close()
		}
		if err = bucket.WriteAll(t.Context(), "ready", []byte("ready"), nil); err == nil {
			break
		}
	}
	testkit.Check(t, err)
	return query
}
