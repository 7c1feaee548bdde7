package spec

// The names of the options that other packages read. As bare strings there, a typo would compile.
const (
	OptCACert                = "ca-cert"
	OptCloudConfig           = "cloud-config"
	OptClusterID             = "cluster-id"
	OptClusterName           = "cluster-name"
	OptClusterType           = "cluster-type"
	OptDiskBus               = "disk-bus"
	OptDiskSize              = "disk-size"
	OptImageName             = "image-name"
	OptInsecureSkipTLSVerify = "insecure-skip-tls-verify"
	OptIPRange               = "ip-range"
	OptKeyPairName           = "key-pair-name"
	OptKubeconfigContent     = "kubeconfig-content"
	OptMTU                   = "mtu"
	OptNetworkModel          = "network-model"
	OptNetworkName           = "network-name"
	OptNetworkType           = "network-type"
	OptSSHPort               = "ssh-port"
	OptSSHPrivateKeyPath     = "ssh-private-key-path"
	OptSSHUser               = "ssh-user"
	OptUserData              = "user-data"
	OptVMAnnotations         = "vm-annotations"
	OptVMLabels              = "vm-labels"
	OptVMNamespace           = "vm-namespace"
)
