# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# In the guest: the loads that other programs make. Each function takes a number of MiB,
# an address of host b and the counter files to clear, and prints the bytes sent and received.

clear_counters() {
	local file

	for file; do
		echo 0 >"$file"
	done
}

# The buffers and the receiver's priority are those of load.c, for the same reasons.
# load_iperf MIB ADDRESS OPTION [COUNTER_FILE...]
load_iperf() {
	local server

	on a sysctl -qw net.ipv4.tcp_wmem='4194304 4194304 4194304'
	on b sysctl -qw net.ipv4.tcp_rmem='8388608 8388608 8388608'
	on b chrt -f 1 iperf3 --server --one-off --interval 0 >/dev/null &
	server=$!
	eventually listening b 5201
	clear_counters "${@:4}"
	on a mark iperf3 --client "$2" --bytes "$1M" --repeating-payload --interval 0 --json "$3" \
		>/tmp/iperf
	wait "$server"
	on a sysctl -qw net.ipv4.tcp_wmem='4096 16384 4194304'
	on b sysctl -qw net.ipv4.tcp_rmem='4096 131072 6291456'
	# The server stops counting when the client has written its last byte.
	jq -r '.end.sum_received.bytes | "\(.) \(.)"' /tmp/iperf
}

# Host b exports a tmpfs to host a. The guest has no mountd, so this fills the kernel's caches.
start_nfs() {
	local name rpc=/proc/${NAMESPACE[b]}/net/rpc never=2000000000

	for name in sunrpc grace lockd auth_rpcgss nfs_acl nfsd netfs nfs dns_resolver nfsv4; do
		[[ -d /sys/module/$name ]] || insmod "/modules/$name.ko"
	done
	mkdir -p /nfs/{control,export,import}
	mount -t tmpfs export /nfs/export
	on b mount -t nfsd nfsd /nfs/control
	echo '-3 +4' >/nfs/control/versions
	echo 10 >/nfs/control/nfsv4gracetime
	echo $((1 << 20)) >/nfs/control/max_block_size
	echo 'tcp 2049' >/nfs/control/portlist
	echo 4 >/nfs/control/threads
	echo "nfsd ${IP4[a]} $never a" >"$rpc/auth.unix.ip/channel"
	# The flags are insecure, no_subtree_check and fsid.
	echo "a /nfs/export $never $((0x2402)) 0 0 0" >"$rpc/nfsd.export/channel"
	printf '%s\n' "a 1 \\x00000000 $never /nfs/export" >"$rpc/nfsd.fh/channel"
	pause 12
	on a mount -t nfs4 -o "vers=4.2,addr=$1,clientaddr=${IP4[a]}" "$1:/" /nfs/import
}

stop_nfs() {
	umount /nfs/import
	echo 0 >/nfs/control/threads
	echo 1 >"/proc/${NAMESPACE[b]}/net/rpc/nfsd.fh/flush"
	echo 1 >"/proc/${NAMESPACE[b]}/net/rpc/nfsd.export/flush"
	umount /nfs/control
	umount -l /nfs/export
}

# Both directions bypass the client's cache, and the file's pages exist beforehand.
# load_nfs MIB ADDRESS read|write [COUNTER_FILE...]
load_nfs() {
	local copy=(dd bs=1M "count=$1" status=none) i

	start_nfs "$2"
	for ((i = 0; i < $1; i += 16)); do
		cat /random
	done >/nfs/export/file
	if [[ $3 == read ]]; then
		copy+=(if=/nfs/import/file iflag=direct of=/dev/null)
	else
		copy+=(if=/nfs/export/file of=/nfs/import/copy oflag=direct conv=notrunc)
	fi
	"${copy[@]}"
	clear_counters "${@:4}"
	mark "${copy[@]}"
	[[ $3 == read ]] || cmp -n $(($1 << 20)) /nfs/export/{file,copy}
	stop_nfs
	echo $(($1 << 20)) $(($1 << 20))
}
