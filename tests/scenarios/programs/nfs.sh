# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Data over NFS, compared with what was written.

MIB=2

sample() { head -c "${MIB}M" /random; }

# Writing bypasses the client's cache, so that reading crosses the fabric too.
nfs() {
	local mode sum before

	node "$1" datagram
	mkdir -p /run/export /run/import
	configure /etc/exports.d/test.exports <<<'/run/export 10.0.0.2(rw,fsid=0,no_root_squash,no_subtree_check)'
	configure /etc/nfs.conf.d/test.conf <<<$'[nfsd]\ngrace-time=10\nlease-time=10'
	start_service nfs-server
	sum=$(sample | sha256sum)
	for mode in datagram connected; do
		set_sysfs n mode "$mode"
		set_sysfs b mode "$mode"
		on b mount -t nfs4 -o soft "${IP4[n]}:/" /run/import
		sample | dd of="/run/import/$mode" bs=1M iflag=fullblock oflag=direct status=none
		expect sha256sum = "$sum" <"/run/export/$mode"
		get before bytes_sent n
		expect sha256sum = "$sum" <"/run/import/$mode"
		expect bytes_sent n -gt $((before + (MIB << 20)))
		rm "/run/import/$mode"
		umount /run/import
	done
	expect counter n rc_tx_bytes -gt $((MIB << 20))
}

for driver in stock ours; do
	scenario "nfs-$driver" slow systemd modules=real limit=600 -- nfs "$driver"
done

# copies COUNT: of the 16 MiB sample, each after its number so that none can stand for another.
copies() {
	local i

	for ((i = 0; i < $1; i++)); do
		echo "$i"
		cat /random
	done
}

# Long enough for a connection to run out of retries.
keep_breaking() {
	for ((;;)); do
		pause 6
		adapter n frozen 1
		pause 2.5
		adapter n frozen 0
		echo >>/run/breaks
	done
}

# broke_enough MODE: three times, and in connected mode each cost a connection.
broke_enough() {
	is wc -l -ge 3 </run/breaks && { [[ $1 == datagram ]] || is cm_messages '*' '*' RTU -ge 4; }
}

# Writeback of four times the guest's memory, which client and server share, over a
# link that keeps failing.
writeback() {
	local driver=ours memory count breaker

	[[ ! -e /stock-only ]] || driver=stock
	node "$driver" "$1"
	set_sysfs b mode "$1"
	mkdir -p /srv/export /run/import
	configure /etc/exports.d/test.exports <<<'/srv/export 10.0.0.2(rw,fsid=0,no_root_squash,no_subtree_check)'
	configure /etc/nfs.conf.d/test.conf <<<$'[nfsd]\ngrace-time=10\nlease-time=10'
	start_service nfs-server
	on b mount -t nfs4 "${IP4[n]}:/" /run/import
	get memory field /proc/meminfo MemTotal
	count=$((4 * memory / 16384 + 1))
	: >/run/import/file
	: >/run/breaks

	keep_breaking &
	breaker=$!
	# A fast host writes the file again, until the link has broken often enough.
	until broke_enough "$1"; do
		copies "$count" >/run/import/file
		sync /run/import/file
	done
	kill "$breaker"
	adapter n frozen 0
	umount /run/import

	copies "$count" | cmp - /srv/export/file
	rm /srv/export/file
	expect kernel_said 'Out of memory|page allocation failure' -eq 0
	echo "$((count * 16)) MiB in $((memory / 1024)) MiB, through $(wc -l </run/breaks) breaks" | show
}

for mode in connected datagram; do
	scenario "nfs-writeback-$mode" slow systemd memory=256 modules=real limit=1800 -- writeback "$mode"
done

# NFS over RDMA finds its server through our addresses. It goes no further, because the simulator
# cannot register memory on the fly.
nfs_rdma() {
	node "$1" datagram
	mkdir -p /run/export /run/import
	configure /etc/exports.d/test.exports <<<'/run/export 10.0.0.2(rw,fsid=0,no_subtree_check)'
	configure /etc/nfs.conf.d/test.conf <<<$'[nfsd]\nrdma=y\nrdma-port=20049'
	modprobe rpcrdma
	start_service nfs-server
	expect cat /proc/fs/nfsd/portlist =~ 'rdma 20049'
	on b mount -t nfs4 -o proto=rdma,port=20049,soft,retry=0,timeo=10 "${IP4[n]}:/" /run/import &
	# The client asks the SA for the route to the service, and then looks at the adapter's verbs.
	within 100 is kernel_said "'frwr' mode is not supported by device b" -ge 1
	expect sa_requests b Get PathRecord "dgid=$(adapter_info n gid)" -ge 1
	pkill -KILL mount.nfs || true
	wait $! || true
	systemctl stop nfs-server
	within 100 modprobe -r rpcrdma
}

for driver in stock ours; do
	scenario "nfs-rdma-$driver" slow systemd modules=real limit=600 -- nfs_rdma "$driver"
done
