# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Datagram mode.

# UD-1, UD-4, UD-8, PATH-1, PATH-7: IPv4 and IPv6 on one UD QP, with one path
# query for each peer.
datagram() {
	local gid address

	pair datagram "$@"
	get gid adapter_info b gid
	get address sysfs b address
	address=${address//:/}
	expect echo "${address:8}" = "${gid//:/}"
	expect sysfs a mtu -eq 2044

	exchange a b 2044 512
	pings a "${IP4[b]}" 2 9000
	expect counter a ud_qps -eq 1
	expect counter a rc_qps -eq 0
	expect cm_messages '*' '*' '*' -eq 0
	expect sa_requests a Get PathRecord "dgid=$gid" -eq 1
}
for profile in mlx4 mlx5 plain; do
	scenario "datagram-$profile" main checked guest=icount -- datagram "profile=$profile"
done
scenario datagram-bounce-buffers guest=icount -- datagram profile=mlx4 bounce=1
scenario datagram-two-gather-entries guest=icount -- datagram profile=mlx4 send_sge=2

# MC-1, UD-5: MTU and Q_Key are the broadcast group's. Stock is the witness,
# since two hosts of ours could agree on a wrong Q_Key.
link_parameters() {
	restart_sm mtu=5,Q_Key=0x1234
	host a ours datagram
	host b stock datagram
	subnet_up
	eventually is sysfs a mtu -eq 4092
	exchange a b 4092 128
	# The join names only the MGID, port GID, P_Key and join state.
	expect sa_requests a Set MCMemberRecord 'mask=0x0000000000010083 *:ffff:ffff join_state=1' -ge 1
}
scenario datagram-link-parameters verbs -- link_parameters
