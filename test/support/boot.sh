#!/usr/bin/env bash
# Boots $2/user-data with real cloud-init, in a throwaway overlay of the Debian root $1. It runs inside new
# namespaces, with no network but its own loopback. $2/prepare runs before the boot and $2/inspect after it.
set -euo pipefail
base=$1 work=$2 node=$3

mkdir "$work/layers" "$work/root"
mount -t tmpfs tmpfs "$work/layers"
cd "$work/layers"
mkdir upper scratch
mount -t overlay overlay -o "lowerdir=$base,upperdir=upper,workdir=scratch" ../root
cd ../root
mount -t proc proc proc
for device in null zero random urandom; do
  rm -f "dev/$device" && touch "dev/$device" && mount --bind "/dev/$device" "dev/$device"
done
# A pipe, like a real console, cannot be truncated.
rm -f dev/console && mkfifo dev/console
cat dev/console >>"$work/console" &
console_reader=$!
exec 9>dev/console </dev/null
mkdir -p mnt/test && mount --bind "$work/shared" mnt/test

mkdir -p var/lib/cloud/seed/nocloud
cp "$work/user-data" var/lib/cloud/seed/nocloud/
echo "instance-id: i-test" >var/lib/cloud/seed/nocloud/meta-data
cat >etc/cloud/cloud.cfg.d/99-test.cfg <<CONFIG
datasource_list: [NoCloud]
network: {config: disabled}
growpart: {mode: "off"}
resize_rootfs: false
locale: false
ssh_genkeytypes: []
apt: {preserve_sources_list: true}
CONFIG
rm -f etc/apt/sources.list etc/apt/sources.list.d/*
# Pauses between retries pass twenty times as fast.
cat >usr/local/bin/sleep <<'SLEEP'
#!/bin/sh
exec /bin/sleep "$(awk "BEGIN {print $1 / 20}")"
SLEEP
chmod +x usr/local/bin/sleep

# Each socket in $work leads to a test's server, which then answers on the same port in here.
python3 -c 'import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH14x", b"lo", 0x41))'
if compgen -G "$work/*.socket" >/dev/null; then
  read -r _ < <(cd "$work" && exec 9>&- "$node" -e '
    const net = require("net");
    const listening = require("fs").readdirSync(".").filter((name) => name.endsWith(".socket")).map((name) =>
      require("events").once(net.createServer({ allowHalfOpen: true }, (client) =>
        require("stream").pipeline(client, net.connect({ path: name, allowHalfOpen: true }), client, () => {}),
      ).listen(parseInt(name), "127.0.0.1"), "listening"));
    Promise.all(listening).then(() => console.log("ready"));')
fi

mapfile -t variables <"$work/environment"
inside() { env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "${variables[@]}" chroot . "$@" 9>&-; }
inside bash -euo pipefail -c "$(<"$work/prepare")" >&2
for stage in "init --local" "init" "modules --mode config" "modules --mode final"; do
  # shellcheck disable=SC2086
  inside cloud-init $stage >/dev/null 2>&1 <<<"input that no step may read" || :
done
inside cloud-init status >"$work/status" || :
cp var/log/bootstrap.log "$work/log" || :
inside bash -c "$(<"$work/inspect")" || :
exec 9>&-
wait "$console_reader"
