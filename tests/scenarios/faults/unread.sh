# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# An HCA is removed while a socket holds pages that it received into. None may still be
# mapped, and the data stays readable. Debian's 6.1 is the kernel whose page pools do not
# see to that themselves.

# unread MODE BYTES [ADAPTER_OPTION...]
unread() {
	local socket

	pair "$1" "${@:3}"
	reach a "${IP4[b]}" "$2" whole
	[[ $1 == datagram ]] || connect_hosts a b
	get socket on b open_capture cooked
	pings a "${IP4[b]}" 2 "$2" whole
	remove_adapter b
	expect field "$FABRIC/violations" count -eq 0
	refused 'Network is down' read_capture "$socket"
	read_capture "$socket" >/tmp/unread
	expect count_lines /tmp/unread 'host type=0800 *' -eq 2
	exec {socket}<&-
}
scenario unread-datagram main guest=icount -- unread datagram 2000 profile=mlx4
scenario unread-connected-bounce main guest=icount -- unread connected 20000 profile=mlx5 bounce=1
