#!/usr/bin/env bash
# Installs or upgrades Doorkeep from this clone, as a systemd service behind Caddy. docs/going-live.md explains it.
set -euo pipefail
umask 022
cd "$(dirname "$0")"

home=/var/lib/doorkeep
site=/etc/caddy/doorkeep.caddy

refuse() {
    echo "$1" >&2
    exit 2
}

host=${1:-}
host=${host,,}
host=${host#http*://}
host=${host%/}
if [[ $host =~ ^[0-9]+(\.[0-9]+){3}$ ]]; then
    host=${host//./-}.sslip.io
fi
if [[ -n $host || ! -f $site ]] && [[ ! $host =~ ^([a-z0-9-]+\.)+[a-z][a-z0-9-]+$ ]]; then
    refuse "Give this server's name, or its public IPv4 address if it has none: $0 pay.example.com"
fi
((EUID == 0)) || refuse "Run this as root: sudo $0 $*"

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends ca-certificates caddy python3-venv ||
    refuse "Caddy and Python could not be installed. This needs Debian 12 or Ubuntu 24.04, or later."

echo "Installing Doorkeep in /opt/doorkeep, which takes a minute."
python3 -m venv /opt/doorkeep
/opt/doorkeep/bin/pip install --quiet --disable-pip-version-check --no-cache-dir ../..
id doorkeep &>/dev/null || useradd --system --user-group --home-dir $home --shell /usr/sbin/nologin doorkeep
install -d -o doorkeep -g doorkeep -m 700 $home
install -m 755 doorkeep /usr/local/bin/doorkeep
install -m 644 doorkeep.service /etc/systemd/system/doorkeep.service

if [[ -n $host ]]; then
    sed "s|{\$PUBLIC_URL}|https://$host|" Caddyfile >$site
    grep -qxF "import $site" /etc/caddy/Caddyfile || printf '\nimport %s\n' $site >>/etc/caddy/Caddyfile
    [[ -f $home/.env ]] || install -o doorkeep -g doorkeep -m 600 <(echo "PUBLIC_URL=https://$host") $home/.env
fi

systemctl daemon-reload
systemctl enable --quiet caddy doorkeep
systemctl reload-or-restart caddy
systemctl try-restart doorkeep

echo "Installed $(/opt/doorkeep/bin/doorkeep --version)."
if [[ -n $host ]]; then
    echo "Next, run \`sudo doorkeep init\` with the address https://$host, and then \`sudo systemctl restart doorkeep\`."
    echo "If you have a backup to restore, do that before the restart."
fi
