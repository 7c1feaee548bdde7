# shellcheck shell=sh
# A stand-in for the install script of rancher/system-agent, and for the agent. Rancher puts the
# CATTLE_* variables above this line. It checks in and saves the machine's plan, and applies nothing.
set -eu
state=/var/lib/rancher/agent
mkdir -p "$state"
cd "$state"

# As the real script does, trust the CA only if it has the checksum that Rancher gave.
curl --silent --show-error --insecure "$CATTLE_SERVER/cacerts" >ca.pem
echo "$CATTLE_CA_CHECKSUM  ca.pem" | sha256sum --check --quiet

ask() { curl --silent --show-error --fail --cacert ca.pem --header "Authorization: Bearer $1" --header "X-Cattle-Id: $(hostname)" "$CATTLE_SERVER$2"; }
field() { sed -n "s/^ *\"$1\": \"\\(.*\\)\".*/\\1/p"; }

ask "$CATTLE_TOKEN" /v3/connect/agent >connection.json
token=$(field kubeConfig <connection.json | sed 's/.*token: \([^\\]*\).*/\1/')
secret=/api/v1/namespaces/$(field namespace <connection.json)/secrets/$(field secretName <connection.json)

for _ in $(seq 60); do
	ask "$token" "$secret?pretty=true" | field plan | base64 --decode >plan.part
	if [ -s plan.part ]; then
		mv plan.part plan.json
		exit 0
	fi
	sleep 2
done
echo "Rancher sent no plan" >&2
exit 1
