# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The operator's tool. What the simulator cannot provide, such as installed
# kernels and mlx5's place in sysfs, is mocked.

# mocking [MOCK PATH]... -- COMMAND...: only COMMAND sees each MOCK in place of its PATH.
mocking() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare -m sh -ec 'while [ "$1" != -- ]; do mount -o bind "$1" "$2"; shift 2; done
		shift; exec "$@"' - "$@"
}

# inside HOST [MOCK PATH]... -- COMMAND...: the same, with the host's devices in /sys.
inside() { on "$1" mocking {"/hosts/$1",/sys}/devices {"/hosts/$1",/sys}/class "${@:2}"; }

as_nobody() { inside "$1" -- nsenter -S 65534 -G 65534 "${@:2}"; }

without_debugfs() {
	local status=0

	mount -t tmpfs none /sys/kernel/debug
	"$@" || status=$?
	umount /sys/kernel/debug
	return "$status"
}

in_netns_exec() {
	local status=0

	mkdir -p /run /var/run
	ip netns attach "$1" "${NAMESPACE[$1]}"
	ip netns exec "$@" || status=$?
	ip netns delete "$1"
	return "$status"
}

# Every command, as text and as JSON, on ours (the trial build) and on stock.
commands() {
	local a b

	# The report would quote earlier scenarios too.
	dmesg -c >/dev/null
	host a ours connected
	host b stock connected
	subnet_up
	connect_hosts a b
	reach a "${IP6[b]}"
	on a ip address add 239.1.2.3/32 dev ib0 autojoin
	a=$(gid a) b=$(gid b)

	ctl 0 a
	says 'Loaded: stock' 'Trial: *-ipoib-ng' \
		"ib0 ib_ipoib_trial a/1 0xffff connected 65520 [1-9]* 10.0.0.1/24,*fd00::1/64 $a up"
	gives 0 in_netns_exec a ipoibctl peers dev 'ib0@ib0: '
	says "ib0 10.0.0.2,fd00::2 $b 0x$(qpn b) $(adapter_info b lid) rc connected 65520 *"
	ctl 0 a connections
	says "ib0 10.0.0.2,fd00::2 $b established legacy us *"
	ctl 0 a groups
	says 'ib0 255.255.255.255 ff12:401b:ffff::ffff:ffff broadcast joined *' \
		'ib0 239.1.2.3 ff12:401b:ffff::f01:203 listen *' \
		'ib0 ff02::1 ff12:601b:ffff::1 listen *' \
		'ib0 ff02::1:ff00:2 ff12:601b:ffff::1:ff00:2 send *'
	ctl 0 a HISTORY ib0
	says 'ib0 [0-9]*.?????? *up'
	healthy a
	ctl 0 a report -i 0s
	says '== doctor ==' 'No problems found.' ' rc-bundle: true' ' csum_mode: auto' ' tx_drop_nomem: 0' \
		' state: 4: ACTIVE' '\[*\] *ib0: carrier: up'
	for command in status peers connections groups history doctor report; do
		on a ipoibctl "$command" --json -i 0
	done >/tmp/out
	json "[., inputs] | length == 7 and (.[0].interfaces[0] | .mtu == 65520 and .carrier and .ours) and
		(.[1].peers[0] | .gid == \"$b\" and .path_mtu >= 2048 and .addresses[0] == \"10.0.0.2\") and
		.[2].connections[0].mtu == 65520 and .[3].groups[0].failures == 0 and
		.[4].history[0].time > 0 and .[5] == { problems: [] } and .[6].interfaces.ib0.rings.rx == 64"

	ctl 0 b report -i 0
	says "ib0 ib_ipoib b/1 0xffff connected 65520 [1-9]* 10.0.0.2/24,fd00::2/64 $b up" \
		"ib0 10.0.0.1,fd00::1 $a 0x$(qpn a) - - - - -" 'ib0 224.0.0.1 ff12:401b:ffff::1 listen - - - -' \
		'No problems found.'
	one_line_error '*shows no connections' on b ipoibctl connections

	errors
	odd_names
}

errors() {
	one_line_error 'no interface "ib7" *' on a ipoibctl status ib7
	one_line_error '"lo" is not an IPoIB interface' on a ipoibctl --json doctor lo
	one_line_error 'unknown command "\\x1b\[2J\\x0a."*' ipoibctl $'\e[2J\n.'
	one_line_error 'unknown option*' ipoibctl $'--\e[2J'
	one_line_error 'the interval must be *' ipoibctl doctor --interval 1,5
	one_line_error 'unknown option*' ipoibctl doctor -v
	one_line_error 'unknown option*' ipoibctl preflight -v 6.1
	expect ipoibctl -v = "$(ipoibctl doctor --version)"
	one_line_error 'status takes no --sort*' ipoibctl --sort mtu
	one_line_error 'there is no column "size"*' on a ipoibctl peers --sort Size
	one_line_error 'no problem is called "slow"*' ipoibctl doctor --mute slow-link,slow
	one_line_error 'the severity must be *' ipoibctl doctor --severity high
	one_line_error 'the rate must be *' ipoibctl doctor --rate 200MB
	one_line_error 'the count must be *' ipoibctl top --count 1.5
	one_line_error '--output needs a value*' ipoibctl metrics --output
	one_line_error 'cannot write /none/x: *' on a ipoibctl metrics -i 0 --output /none/x
	one_line_error '/dev/null is not a regular file' on a ipoibctl metrics -i 0 --output /dev/null
	one_line_error 'only root can look *' as_nobody a ipoibctl --all-namespaces
	one_line_error 'peers takes one argument*' ipoibctl peers ib0 ib1
	one_line_error 'cannot write the output: *' sh -c 'exec ipoibctl --help >/dev/full'
	one_line_error 'debugfs is not mounted; run: mount *' without_debugfs on a ipoibctl peers
	one_line_error 'only root can read *' as_nobody a ipoibctl groups
	one_line_error '/sys is not this network namespace*' on a nsenter -S 65534 ipoibctl
	gives 0 as_nobody a ipoibctl status
	says 'ib0 * up'
	# A doctor who could not look must not say that all is well.
	gives 2 as_nobody a ipoibctl doctor -i 0
	never_says 'No problems*'
	gives 2 without_debugfs on a ipoibctl report -ji 0
	json '(.errors | length) == 1 and .status.interfaces[0].carrier'
}

# An escape sequence, a C1 control, invalid UTF-8, quotes, and a letter that is fine.
odd_names() {
	local name=$'\e[7m\xc2\x9b\xff"\';\xc3\xa9' shown='\\x1b\[7m\\xc2\\x9b\\xff"'"';é" remedy

	on a ip link add link ib0 name "$name" type ipoib_trial
	ctl 1 a doctor -i 0 "$name"
	says "$shown: no carrier: interface down \[no-carrier\]"
	remedy=$(</tmp/out)
	on a bash -c "${remedy#*Run: }"
	eventually is cat "/hosts/a/class/net/$name/carrier" -eq 1
	ctl 0 a report -i 0 "$name"
	says "$shown 255.255.255.255 *"
	never_says $'*[\e\x9b\xff]*'
	ctl 0 a report -ji 0 "$name"
	never_says $'*[\e\x9b\xff]*'
	json '.status.interfaces[0] | .parent == "ib0" and .interface == "\\x1b[7m\\xc2\\x9b\\xff\"\u0027;é"'
	ctl 0 a metrics -i 0 "$name"
	expect grep -cxF 'ipoib_carrier{device="\\x1b[7m\\xc2\\x9b\\xff\"'\'';é"} 1' /tmp/out -eq 1
	on a ipoibctl monitor --count 1 "$name" >/tmp/out &
	pause 1
	on a ip link set "$name" mtu 1500
	wait $!
	says "* $shown info link: MTU 1500"
}
scenario ipoibctl-commands guest=icount limit=400 -- commands

# The reasons for having no carrier that can be told on stock too, which gives none.
port_reasons() {
	host a "$1" datagram
	finds a 'ib0: no carrier: no subnet manager*' 'Start a subnet manager*'
	subnet_up

	create_child a 8001
	healthy a
	on a ip link set ib0.8001 up
	finds a "ib0.8001: no carrier: $2*" '*ipoib flag*'
	healthy a ib0
	"$3"
	on a ip link delete ib0.8001

	adapter a cable 0
	finds a 'ib0: no carrier: port down*' 'Check the cable*'
	on a ip link set ib0 down
	finds a 'ib0: no carrier: interface down*' 'Run: ip link set dev ib0 up'
}

missing_pkey() {
	create_child a 8005
	on a ip link set ib0.8005 up
	finds a 'ib0.8005: no carrier: P_Key 0x8005 not on this port*' \
		'*to the partition*The port has: 0xffff, 0x8001, 0x8002, 0x8003.' ib0.8005
	on a ip link delete ib0.8005
}

# Stock misuses its QP when it closes a child whose P_Key the port never had.
mock_missing_pkey() {
	mkdir -p /tmp/pkeys
	echo 0xffff >/tmp/pkeys/0
	gives 1 inside a /tmp/pkeys /sys/class/infiniband/a/ports/1/pkeys -- ipoibctl doctor -i 0
	says 'ib0.8001: no carrier: P_Key 0x8001 not on this port*'
}

carrier() {
	local address

	port_reasons ours 'no broadcast group' missing_pkey
	get address sysfs a address
	adapter a cable 1
	on a ip link set ib0 address "${address%??}ee" up
	sweep
	finds a 'ib0: no carrier: GUID *ee not on this port*' '*assign that GUID*'
	host b ours datagram mtu=1024
	sweep
	finds b 'ib0: no carrier: join refused: *MTU 2048*1024*' "Lower the group's MTU*"
}
scenario ipoibctl-carrier limit=400 -- carrier
scenario ipoibctl-carrier-stock verbs debian modules=fabric limit=400 -- \
	port_reasons stock 'not joined' mock_missing_pkey

# Start host a afresh, with nothing known of its peers.
forget_peers() {
	rule clear
	on a ip link set ib0 down
	on a ip link set ib0 up
	await_link a
}

peers() {
	host a ours connected
	host b ours datagram
	subnet_up
	connect_hosts a b
	healthy a

	forget_peers
	rule drop a REQ
	keep udp a "${IP4[b]}" 1
	within 90 is statistic a cm_failures -ge 1
	finds a 'ib0: stuck on datagrams* 10.0.0.2 (error cm-timeout) \[stuck-on-datagrams\]' '*cm-timeout*'
	stop_keeping

	forget_peers
	rule refuse_reversible a
	reach a "${IP4[b]}"
	finds a 'ib0: stuck on datagrams to 10.0.0.2 (why no-reversible-path)*' '*reversible path*'

	forget_peers
	on a ip neighbour replace 10.0.0.7 dev ib0 \
		lladdr 80:00:00:42:fe:80:00:00:00:00:00:00:00:02:c9:00:00:00:77:77
	udp a 10.0.0.7 1
	finds a 'ib0: *no path to 10.0.0.7 (error path-refused) \[no-path\]' "Check that the peer's port*"
	keep udp a 10.0.0.7 4000 100
	finds a 'ib0: tx_drop_unresolved is rising*\[rising-drops\]' 'A destination has no path*' -i 2
	stop_keeping

	# The drops have stopped, so they are no longer a problem.
	forget_peers
	healthy a -i 1

	know a b "${IP4[b]}" 00
	reach a "${IP4[b]}"
	finds a 'ib0: *MTU is more than*10.0.0.2 (mtu 2044) \[mtu-mismatch\]' 'TCP adapts*'
	on a ip link set ib0 mtu 2044
	healthy a
	on a ip link set ib0 mtu 9000
	finds a '*MTU is more than*' '*or of the route*'
	on a ip route add "${IP4[b]}" dev ib0 mtu 2044
	healthy a
	on a ip route delete "${IP4[b]}"
	# Locked, so that the stack does not learn better.
	on a ip route add "${IP4[b]}" dev ib0 mtu lock 9000
	keep ping_once a "${IP4[b]}" 8000 whole
	finds a 'ib0: tx_drop_too_big is rising*\[mtu-mismatch\]' 'Packets are larger*' -i 2
	stop_keeping

	rule drop a JOIN
	on a ip address add 239.1.2.3/32 dev ib0 autojoin
	pause 20
	finds a 'ib0: cannot join *239.1.2.3 *\[join-failed\]' "Read the subnet manager's log*"
	ctl 0 a --json groups
	json "[.groups[] | select(.failures > 0)] | all(.error != null) and length > 0 and
		(map(.failures) | add) <= $(statistic a join_failures)"
	on a ip link set ib0 down
	on a ip link set ib0 up
	finds a 'ib0: no carrier: joining*' '*has not answered yet*'
}
scenario ipoibctl-peers guest=icount limit=600 -- peers

# A bond has the addresses and neighbours of its members. Stock's drops have no causes.
bonded() {
	load_bonding
	host a ours datagram
	host b stock connected
	subnet_up
	on a ip -batch - <<-END
		address flush ib0
		link set ib0 down
		link add bond0 type bond mode active-backup miimon 100
		link set ib0 master bond0
		address add ${IP4[a]}/24 dev bond0
		link set bond0 up
	END
	reach b "${IP4[a]}"
	ctl 0 a report -i 0
	says 'ib0 ib_ipoib_trial * 10.0.0.1/24 * up' 'ib0 10.0.0.2 * ud datagram-mode *' 'No problems found.'
	one_line_error '"bond0" is not an IPoIB interface' on a ipoibctl status bond0
	rmmod bonding

	keep udp b 224.0.0.1 8000 3
	finds b 'ib0: tx_dropped is rising*\[rising-drops\]' '*does not count drops by cause*' -i 2
	stop_keeping
}
scenario ipoibctl-bond debian modules=trial,bonding limit=200 -- bonded

# with_neighbour_limit N COMMAND...
with_neighbour_limit() {
	local file=/proc/sys/net/ipv4/neigh/default/gc_thresh3 old status=0

	old=$(<"$file")
	echo "$1" >"$file"
	"${@:2}" || status=$?
	echo "$old" >"$file"
	return "$status"
}

# add_neighbours FIRST STATE: twenty of them.
add_neighbours() {
	local address i

	get address sysfs a address
	for ((i = $1; i < $1 + 20; i++)); do
		echo "neighbour add 10.0.0.$i lladdr $address dev ib0 nud $2"
	done | on a ip -batch -
}

# Permanent entries do not count against the limit.
neighbours() {
	host a ours datagram
	subnet_up
	add_neighbours 100 permanent
	gives 0 with_neighbour_limit 20 on a ipoibctl doctor -i 0
	add_neighbours 200 reachable
	gives 1 with_neighbour_limit 20 on a ipoibctl doctor -i 0
	says 'host: the IPv4 neighbour table is full: 2? entries of 20 \[neighbour-table\]' \
		' Remedy: *net.ipv4.neigh.default.gc_thresh3 to 80 *'
}

# A table with a column of the future, and more peers than a problem names.
narrow_paths() {
	local directory=(/sys/kernel/debug/ib_ipoib_trial/ib0:*) i

	{
		echo 'novelty qpn gid path_mtu transport why mtu idle_ms error'
		for i in 1 2 3 4 5 6; do
			echo "x 0x00004$i fe80::$i 1024 ud datagram-mode 2044 0 -"
		done
		echo 'x 0x000047 fe80::7 1024 ud datagram-mode 2044 61000 -'
		echo 'x 0x000048 fe80::8 2048 ud datagram-mode 2044 0 -'
	} >/tmp/peers
	gives 1 inside a /tmp/peers "${directory[0]}/peers" -- ipoibctl doctor -i 0
	says 'ib0: *do not fit the path to fe80::1 (path_mtu 1024), * and 2 more \[mtu-mismatch\]'
}

tables() {
	neighbours
	narrow_paths
}
scenario ipoibctl-tables limit=200 -- tables

MOCK=/tmp/mock-host

# Commands that "installed" runs see these paths replaced by the same ones below MOCK.
mock() {
	local path

	for path; do
		MOCKS+=("$MOCK$path" "$path")
	done
}

installed() { mocking "${MOCKS[@]}" -- "$@"; }

new_mock_host() {
	mock /lib/modules /etc /usr/src /boot
	rm -rf "$MOCK"
	mkdir -p {"$MOCK",}/{lib/modules,etc/modprobe.d,usr/src,boot}
}

# mock_file PATH TEXT
mock_file() {
	mkdir -p "$MOCK${1%/*}"
	echo "$2" >"$MOCK$1"
}

# put_module KERNEL FILE PATH
put_module() {
	mkdir -p "$MOCK/lib/modules/$1/${3%/*}"
	cp "$2" "$MOCK/lib/modules/$1/$3"
	installed depmod "$1" 2>/dev/null
}

put_stock() { put_module "$1" /modules/stock.ko kernel/drivers/infiniband/ulp/ipoib/ib_ipoib.ko; }
put_ours() { put_module "$1" "${2:-/built/ib_ipoib.ko}" updates/dkms/ib_ipoib.ko; }
put_source() { mock_file /usr/src/ipoib-ng-0.1.0/dkms.conf PACKAGE_NAME=ipoib-ng; }

# alter MODULE TEXT OFFSET: copy it to /tmp/altered.ko, with an X in that entry of its modinfo.
alter() {
	local offset

	offset=$(strings -t d "$1" | awk -v re="^$2" '$2 ~ re { print $1 }')
	cp "$1" /tmp/altered.ko
	printf X | dd of=/tmp/altered.ko bs=1 seek=$((offset + $3)) conv=notrunc 2>/dev/null
}

# put_altered KERNEL FIELD: ours, with another first character in that field.
put_altered() {
	alter /built/ib_ipoib.ko "$2=" $((${#2} + 1))
	put_ours "$1" /tmp/altered.ko
}

# diagnosed CHECK PROBLEM REMEDY: the mock host has that problem and no other.
diagnosed() {
	gives 1 installed ipoibctl doctor -i 0
	says "host: $2 \[$1\]" " Remedy: $3" '*Remedy:*'
}

# Ports without a cable are a problem only if they have an address.
spare_ports() {
	add_adapter spare ports=2 cable=0
	ip link set ib2 up
	ip link add link ib2 name twin type ipoib
	gives 0 ipoibctl report -i 0
	says 'ib2 ib_ipoib spare/2 * port down*' 'twin ib_ipoib spare/2 *' 'No problems found.'
	ip address add 10.0.9.1/24 dev ib2
	gives 1 ipoibctl doctor -i 0
	says 'ib2: no carrier: port down*' '*Remedy:*'
	remove_adapter spare
}

# Which driver is loaded and which is installed, in the first network namespace.
drivers() {
	local kernel

	kernel=$(uname -r)
	new_mock_host
	put_stock "$kernel"
	mkdir -p /tmp/empty
	gives 1 mocking /tmp/empty /sys/class/infiniband -- ipoibctl doctor -i 0
	says 'host: no InfiniBand port is visible \[no-adapter\]'
	diagnosed not-loaded 'no IPoIB driver is loaded' 'Run: modprobe ib_ipoib'
	load_driver stock recv_queue_size=64
	ip link set ib0 up
	eventually is cat /sys/class/net/ib0/carrier -eq 1
	gives 0 installed ipoibctl doctor -i 0
	# Stock stays stock wherever DKMS has left it, and a package for another kernel counts.
	put_module "$kernel" /modules/stock.ko updates/dkms/ib_ipoib.ko
	put_module 9.9-other /built/ib_ipoib.ko updates/ipoib-ng/ipoib_ng.ko
	diagnosed not-installed "kernel $kernel loads the stock IPoIB driver*" "*prebuilt*KVER=$kernel,*"
	put_source
	diagnosed not-installed "kernel $kernel loads the stock IPoIB driver*" "Install that kernel's headers*"
	put_ours "$kernel"
	diagnosed stock-loaded 'the stock driver is loaded though *-ipoib-ng is installed' '*reboot*'

	rmmod ib_ipoib
	load_driver real recv_queue_size=64
	ip link set ib0 up
	eventually is cat /sys/class/net/ib0/carrier -eq 1
	gives 0 installed ipoibctl report -i 0
	says 'Loaded: *-ipoib-ng' 'Installed: *-ipoib-ng' 'No problems found.' \
		'ib0 255.255.255.255 * broadcast joined *'
	spare_ports
	put_altered "$kernel" version
	diagnosed other-version '*-ipoib-ng is loaded but X*-ipoib-ng is installed' '*reboot*'
	put_altered "$kernel" srcversion
	diagnosed other-version '*built from other source*' '*reboot*'
	put_ours "$kernel"

	mock_file /etc/modprobe.d/site.conf 'options ib-ipoib default-mode=connected defualt_mtu=9000'
	diagnosed bad-option 'ib_ipoib has no option defualt_mtu' '*modinfo -p*'
	mock_file /etc/modprobe.d/site.conf ''

	mock /sys/module/module/parameters
	mock_file /sys/module/module/parameters/sig_enforce Y
	diagnosed unsigned '*ib_ipoib.ko is not signed*' '*mokutil*'
	mock_file /sys/module/module/parameters/sig_enforce N

	mock /sys/module/ib_core/taint
	mock_file /sys/module/ib_core/taint OE
	diagnosed vendor-core "the loaded ib_core is not the kernel's own" '*Uninstall MLNX_OFED*'
	alter /modules/ib_core.ko intree=Y 0
	put_module "$kernel" /tmp/altered.ko updates/dkms/ib_core.ko
	diagnosed vendor-core '*updates/dkms/ib_core.ko' '*Uninstall MLNX_OFED*use-vendor-stack*'
	mock_file /etc/ipoib-ng/use-vendor-stack ''
	gives 0 installed ipoibctl doctor -i 0
}
scenario ipoibctl-drivers modules=real limit=400 -- drivers

# What sysfs would show if adapter sm were a ConnectX-6.
mock_mlx5() {
	mock /sys/class/infiniband
	mock_file /simfab-sm/device 0x101b
	mkdir -p "$MOCK"/{mlx5_core,sys/class/infiniband/sm}
	ln -s "$MOCK/mlx5_core" "$MOCK/simfab-sm/driver"
	ln -s "$MOCK/simfab-sm" "$MOCK/sys/class/infiniband/sm/device"
}

keeps_connected_mode() {
	gives 1 installed ipoibctl preflight 9.1-stock
	says 'ibt0 csum_mode *'
	never_says '* mode connected*'
}

preflight() {
	new_mock_host
	put_source
	put_stock 9.1-stock
	put_stock 9.2-ours
	put_ours 9.2-ours
	mkdir "$MOCK/lib/modules/9.1-stock/build"
	load_driver trial recv_queue_size=64

	gives 0 installed ipoibctl preflight /boot/vmlinuz-9.2-ours
	says 'Kernel: 9.2-ours' 'Driver: *-ipoib-ng' 'File: /lib/modules/9.2-ours/updates/dkms/ib_ipoib.ko' \
		'Stock would take all current settings.'
	one_line_error 'kernel "9.3" is not installed*' installed ipoibctl preflight 9.3

	printf '%s\r\n' 'options ib-ipoib send_queue_size=256 default-mode=connected ' \
		'options ib_ipoib ipoib_enhanced=0' >"$MOCK/etc/modprobe.d/site.conf"
	echo connected >/sys/class/net/ibt0/mode
	echo bypass >/sys/class/net/ibt0/csum_mode
	ethtool --set-priv-flags ibt0 rc-defer-csum on
	ethtool -G ibt0 rx 32 tx 64 rx-jumbo 100
	ethtool -L ibt0 combined 3
	keeps_connected_mode
	mock_mlx5
	gives 1 installed ipoibctl preflight 9.1-stock
	says 'Driver: stock' ' Remedy: Run: dkms autoinstall -k 9.1-stock*' \
		'- options ib_ipoib '{default-mode=connected,ipoib_enhanced=0}' ignored*' \
		'ibt0 '{'mode connected','mtu 65520','csum_mode bypass'}' refused*' \
		'ibt0 ethtool '{'--set-priv-flags rc-defer-csum on','-L combined 3'}' refused*' \
		'ibt0 ethtool -G '{'rx 32','tx 64','rx-jumbo 100'}' refused*'
	never_says '*send_queue_size*'

	# Stock has connected mode on a kernel without enhanced IPoIB, and on Connect-IB.
	mock_file /boot/config-9.1-stock '# CONFIG_MLX5_CORE_IPOIB is not set'
	keeps_connected_mode
	mock_file /boot/config-9.1-stock CONFIG_MLX5_CORE_IPOIB=y
	mock_file /simfab-sm/device 0x1011
	keeps_connected_mode

	mock_file /etc/depmod.d/stock.conf 'override ib_ipoib * kernel/drivers/infiniband/ulp/ipoib'
	mock_file /etc/modprobe.d/site.conf 'blacklist ib_ipoib'
	put_ours 9.2-ours
	gives 1 installed ipoibctl --json preflight /lib/modules/9.2-ours/
	json '.module.driver == "stock" and [.problems[].check] == ["not-installed", "blacklisted"] and
		(.problems[0].remedy | contains("depmod.d")) and (.settings | length) == 6'

	completion
}

# On the real mlx5 driver, before the switch and after it.
preflight_enhanced() {
	new_mock_host
	put_stock 9.2-ours
	put_ours 9.2-ours
	load_driver stock
	add_adapter a profile=connectx
	gives 0 installed ipoibctl preflight 9.2-ours
	says 'ib? enhanced connected mode the name mlx5_core*'
	mock_file /etc/modprobe.d/site.conf 'options ib_ipoib ipoib-enhanced=Off'
	gives 0 installed ipoibctl preflight 9.2-ours
	says 'ib? verbs connected mode RSS, *'
	mock_file /etc/modprobe.d/site.conf ''

	rmmod ib_ipoib
	load_driver trial ipoib_enhanced=1
	get DEVICE interface_on a ours
	ethtool -G "$DEVICE" rx 256 tx 128
	gives 0 installed ipoibctl preflight 9.2-ours
	says 'Stock would take all current settings.'
	never_says '*enhanced stock*'
	echo connected >"/sys/class/net/$DEVICE/mode"
	gives 0 installed ipoibctl preflight 9.2-ours
	says "$DEVICE mode connected refused*"
}
scenario ipoibctl-preflight-enhanced modules=real,trial,connectx limit=300 -- preflight_enhanced

# completes WORD... -- CHOICES
completes() {
	local words=("${@:1:$#-2}")

	# shellcheck disable=SC2016 # for the inner shell
	gives 0 installed bash -c '. /tools/ipoibctl/completion.bash
		COMP_WORDS=(ipoibctl "$@") COMP_CWORD=$#
		_ipoibctl
		echo "${COMPREPLY[*]}"' - "${words[@]}"
	expect cat /tmp/out = "${*: -1}"
}

completion() {
	ip link add link ibt0 name 'i;x' type ipoib_trial
	completes p -- 'peers preflight'
	completes doctor -i 5 '' -- 'i\;x ibt0'
	completes --json preflight 9 -- '9.1-stock 9.2-ours'
	completes peers ibt0 --j -- --json
	completes m -- 'monitor metrics'
	completes doctor --severity c -- critical
	completes --count 3 top ib -- ibt0
}
scenario ipoibctl-preflight modules=trial,real limit=400 -- preflight
