//go:build linux

package main

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	serviceIP  = "10.96.0.1"
	bridgeName = "cni0"
	pauseName  = "localhost/pause:1"
)

// components gives the command line of each that a node runs.
func (c cluster) components(n node) [][]string {
	kubernetes := func(name string) string { return c.tool("kubernetes/bin/" + name) }
	kubeconfig := "--kubeconfig=" + c.path("components.kubeconfig")
	onEveryNode := [][]string{
		{c.tool("containerd/containerd"), "--config=" + c.path(n.own("containerd")+".toml")},
		{kubernetes("kubelet"), kubeconfig, "--config=" + c.path("kubelet.yaml"), "--node-ip=" + n.ip()},
	}
	if n > 0 {
		return onEveryNode
	}
	return append(onEveryNode, [][]string{
		{c.tool("etcd/server"), "--data-dir=/var/lib/etcd", "--log-level=warn"},
		{
			kubernetes("kube-apiserver"), "--etcd-servers=http://127.0.0.1:2379", "--secure-port=443", "--advertise-address=" + n.ip(),
			"--service-cluster-ip-range=10.96.0.0/24", "--authorization-mode=RBAC", "--token-auth-file=" + c.path("tokens.csv"),
			"--tls-cert-file=" + c.path("api.crt"), "--tls-private-key-file=" + c.path("api.key"),
			"--service-account-key-file=" + c.path("accounts.key"), "--service-account-signing-key-file=" + c.path("accounts.key"),
			"--service-account-issuer=https://kubernetes.default.svc", "--kubelet-preferred-address-types=InternalIP",
			"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
			// With these, a test can inject a sidecar without a webhook.
			"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
		},
		{
			kubernetes("kube-controller-manager"), kubeconfig, "--leader-elect=false", "--secure-port=0", "--root-ca-file=" + c.path("api.crt"),
			"--flex-volume-plugin-dir=/var/lib/volume-plugins",
		},
		{kubernetes("kube-scheduler"), kubeconfig, "--leader-elect=false", "--secure-port=0"},
	}...)
}

// writeSettings makes the cluster's folder. Address is where kubectl finds the API server.
func (c cluster) writeSettings(address string, nodes int) error {
	certificate, key, certErr := cert.GenerateSelfSignedCertKey("127.0.0.1", []net.IP{net.ParseIP(serviceIP), net.ParseIP(node(0).ip())}, nil)
	accountsKey, keyErr := keyutil.MakeEllipticPrivateKeyPEM()
	err := errors.Join(certErr, keyErr, os.MkdirAll(c.path("logs"), 0o700))
	token := rand.Text()
	kubeconfigFor := func(address string) string {
		return fmt.Sprintf(kubeconfigForm, address, base64.StdEncoding.EncodeToString(certificate), token)
	}
	files := map[string]string{
		"api.crt": string(certificate), "api.key": string(key), "accounts.key": string(accountsKey),
		"tokens.csv":            token + ",admin,admin,system:masters\n",
		"kubeconfig":            kubeconfigFor(address),
		"components.kubeconfig": kubeconfigFor(node(0).ip() + ":443"),
		"kubelet.yaml":          kubeletSettings,
	}
	for n := range node(nodes) {
		err = errors.Join(err, os.MkdirAll(c.path(n.own("cni")), 0o700))
		files[n.own("containerd")+".toml"] = fmt.Sprintf(containerdForm, c.tool("node/lib/cni"), c.path(n.own("cni")))
		files[n.own("cni")+"/bridge.conflist"] = fmt.Sprintf(networkForm, n.subnet())
	}
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(c.path(name), []byte(text), 0o600))
	}
	return err
}

const kubeconfigForm = `apiVersion: v1
kind: Config
current-context: pgmbench
contexts: [{name: pgmbench, context: {cluster: pgmbench, user: admin}}]
clusters: [{name: pgmbench, cluster: {server: "https://%s", certificate-authority-data: %q}}]
users: [{name: admin, user: {token: %q}}]
`

// The kubelet asks for no credentials, as only the cluster's own network reaches it.
const kubeletSettings = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
makeIPTablesUtilChains: false
failSwapOn: false
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
nodeStatusUpdateFrequency: 2s
oomScoreAdj: 0
resolvConf: ""
clusterDNS: [10.96.0.10] # nothing answers there, but without one every pod gets a warning
volumePluginDir: /var/lib/volume-plugins
`

const containerdForm = `version = 3
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.nri.v1.nri"]
[plugins."io.containerd.cri.v1.images".pinned_images]
sandbox = "` + pauseName + `"
[plugins."io.containerd.cri.v1.runtime"]
restrict_oom_score_adj = true
disable_hugetlb_controller = true
disable_apparmor = true
[plugins."io.containerd.cri.v1.runtime".cni]
bin_dirs = [%q]
conf_dir = %q
`

const networkForm = `{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "` + bridgeName + `", "isDefaultGateway": true,
  "ipam": {"type": "host-local", "subnet": %q}
}]}`
