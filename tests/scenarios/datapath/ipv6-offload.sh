# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The private flag ud-ipv6-offload.

# The adapter sums and segments IPv6 only when told that it can.
ipv6_offload() {
	host a ours datagram "$@" tx_ipv6=1
	host b stock datagram profile=plain
	subnet_up
	reach a "${IP6[b]}"
	transfer a b 6 128
	expect counter a ud_tx_csum_offload -eq 0
	set_flag a ud-ipv6-offload on
	transfer a b 6 128
	segments a b 6 5 1000
	expect counter a ud_tx_lso -gt 0
	expect statistic a tx_csum_hw -ge 5
}
scenario ipv6-offload-mlx4 -- ipv6_offload profile=mlx4
scenario ipv6-offload-mlx5 -- ipv6_offload profile=mlx5

no_ipv6_offload() {
	host a ours datagram profile=plain
	refused 'not supported' set_flag a ud-ipv6-offload on rc-bundle off
	expect on a ethtool --show-priv-flags ib0 =~ 'rc-bundle *: on.*ud-ipv6-offload *: off'
}
scenario ipv6-offload-refused -- no_ipv6_offload
