# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Whatever queue sizes stock loads with, our driver gives interfaces that work.

# sizes ours|stock SEND RECEIVE [ADAPTER_OPTION...]
sizes() {
	SUBJECT=$1
	[[ ! -e /stock-only ]] || SUBJECT=stock
	load_driver "${SUBJECT/ours/trial}" "send_queue_size=$2" "recv_queue_size=$3"
	pair connected "${@:4}"
	connect_hosts a b
	connect_hosts b a
	transfer a b 4 256
	set_sysfs a mode datagram
	set_sysfs b mode datagram
	reach a "${IP4[b]}"
	transfer a b 6 64
	create_child a 8002
	child_up a ib0.8002 10.0.2.1
}

# An mlx5 has room for only 4096 of our descriptors, and the log and ethtool say so.
largest_on_mlx5() {
	sizes ours 8192 256 profile=mlx5
	unless_stock expect kernel_said 'send_queue_size 8192 .*using 4096' -ge 1
	unless_stock expect on a ethtool -g ib0 '=~' 'TX:[[:space:]]+4096.*TX:[[:space:]]+4096'
}
scenario queue-sizes-mlx5-halved guest=icount -- largest_on_mlx5

options=(slow debian guest=icount memory=1024)
for profile in mlx4 mlx5 plain; do
	scenario "queue-sizes-huge-$profile" "${options[@]}" -- sizes ours 100000 100000 "profile=$profile"
	scenario "queue-sizes-tiny-$profile" "${options[@]}" -- sizes ours 1 1 "profile=$profile"
done
scenario queue-sizes-odd-connect-ib "${options[@]}" -- sizes ours 5000 3000 profile=mlx5 connect_ib=1
scenario queue-sizes-huge-nosrq "${options[@]}" -- sizes ours 8192 8192 profile=mlx5 srq=0
scenario queue-sizes-negative-nosrq "${options[@]}" -- sizes ours -1 -1 profile=mlx4 srq=0

# Stock fills its SRQ at once, which takes 512 MiB for each interface at the largest size. On
# mlx5 it takes a large send queue only in enhanced mode, which is not simulated.
scenario queue-sizes-huge-on-stock "${options[@]}" modules=fabric -- sizes stock 100000 1000 profile=mlx4
scenario queue-sizes-tiny-on-stock "${options[@]}" modules=fabric -- sizes stock 1 1 profile=mlx4
