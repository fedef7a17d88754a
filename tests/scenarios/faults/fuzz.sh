# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Seeded mutations of frames and private data from the scripted peer.
# Host b's traffic must not suffer.

bystander() {
	host b ours connected
	with_peer connected
	know a b "${IP4[b]}"
	connect_hosts a b
}

# frames SEED COUNT
frames() {
	bystander
	set_flag a rc-defer-csum on
	RANDOM=$1
	good_frames
	send_mutants ud "$2"
	# Enhanced datagrams go from mlx5 straight to the stack.
	is sysfs a ud_backend = enhanced || expect statistic a rx_drop_type -ge 1

	peer_connects a rfc "$(private_data "$(peer_qpn)")$OFFER"
	good_bundles
	send_mutants rc $((2 * $2))
	expect statistic a rx_drop_bundle -ge 1
	expect statistic a rx_bundles -ge 1
	transfer a b 4 64
}
scenario fuzz-frames checked modules=trial,peer limit=300 -- frames 1 200

# requests SEED COUNT: each REQ is answered, one way or the other.
requests() {
	local good arguments i

	bystander
	RANDOM=$1
	good=$(private_data "$(peer_qpn)")$OFFER
	arguments=("gid=$(adapter_info a gid)" "sid=$(rfc_id "$(qpn a)")")
	for ((i = 1; i <= $2; i++)); do
		mutate "$good"
		peer connect "${arguments[@]}" "data=$MUTANT"
		eventually is peer_saw 'RE[PJ] *' -ge "$i"
		pings a "${IP4[b]}" 1
	done
	expect peer_saw 'REP *' -ge 1
	expect peer_saw 'REJ *' -ge 1
	transfer a b 4 64
}
scenario fuzz-private-data debian modules=trial,peer -- requests 1 60
