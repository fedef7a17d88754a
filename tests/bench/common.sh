# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Building and booting the guests of "make bench" and "make profile". They and
# the QEMU plugin append their findings to the file RECORD.

# shellcheck source=tests/harness/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../harness/common.sh"

BENCH=$TESTS/bench
ALL_DRIVERS=(stock ours veth ours-to-stock stock-to-ours stock-tuned ours-tuned stock-again
	stock-enhanced ours-enhanced stock-tuned-enhanced ours-tuned-enhanced)
# Guest nanoseconds from a doorbell to the wire, and the link's Mbit/s.
LATENCY=${LATENCY:-20000} RATE=${RATE:-8000}
# Empty slabs that each cache keeps; 0 leaves that to the kernel.
SPARE_SLABS=${SPARE_SLABS:-0}
MODULES=(veth sunrpc grace lockd auth_rpcgss nfs_acl nfsd netfs nfs dns_resolver nfsv4)
MEMORY_CPUS=4
SCALES=(20 200 2000)
EVENTS=(idle boot announce refused job-{datagram,connected} failover dead-{datagram,connected}
	hung group-{heard,unheard,seldom})

[[ $LATENCY =~ ^[1-9][0-9]{3,7}$ ]] || die "LATENCY must be 1000 to 99999999 nanoseconds"
[[ $RATE =~ ^[1-9][0-9]{1,6}$ ]] || die "RATE must be 10 to 9999999 Mbit/s"
[[ $SPARE_SLABS =~ ^(0|[1-9][0-9]{0,3})$ ]] || die "SPARE_SLABS must be 0 to 9999"

load_names() { awk '!/^#/ { print $1 }' "$BENCH/loads"; }

# one_of WHAT WORD CHOICE...
one_of() {
	local choice

	for choice in "${@:3}"; do
		[[ $choice != "$2" ]] || return 0
	done
	die "$1 \"$2\" is not one of: ${*:3}"
}

unpack_modules() {
	local name patterns=()

	for name in "${MODULES[@]}"; do
		patterns+=("*/$name.ko.xz")
	done
	download "$1"
	dpkg-deb --fsys-tarfile "$1"_*.deb | tar -x --wildcards --transform 's,.*/,,' "${patterns[@]}"
	unxz ./*.ko.xz
	rm "$1"_*.deb
}

# Start a run called $1.
begin_bench() {
	KERNEL=$(kernel_dir 6.12)
	begin_work "$1"
	ROOT=$WORK/root RECORD=$WORK/record
	trap 'stop_jobs; rm -rf "$ROOT" "$WORK/initramfs"' EXIT
	mkdir -p "$ROOT"/{bin,built,modules,plans,scenarios}
	cp "$BENCH"/guest/*.sh "$ROOT/scenarios/"
	: >"$RECORD"
}

# plan GUEST FILE NAME COMMAND...: add a scenario to a file of guest/.
plan() {
	echo "scenario $3 -- ${*:4}" >>"$ROOT/scenarios/$2"
	echo "$3 1200 /scenarios/$2" | tee -a "$WORK/$1.plan" >>"$ROOT/plans/$1.plan"
}

# plan_traffic LOAD DRIVERS
plan_traffic() {
	local guest=icount

	[[ $2 != *-enhanced ]] || guest=icount-connectx
	plan "$guest" traffic.sh "$1.$2" measure_traffic "$2" "$LATENCY" "$RATE" "$SPARE_SLABS" \
		"$(awk -v load="$1" '$1 == load { print $1, $2, $3, $4, $5, $6, $7 }' "$BENCH/loads")"
}

# suits LOAD DRIVERS. Enhanced interfaces also run the plain loads of datagram mode.
suits() {
	if [[ $2 == *-tuned-enhanced ]]; then
		# Nobody would delay the interrupts of requests and answers.
		[[ $1 == cx-* && $1 != cx-echo ]]
	elif [[ $1 == cx-* ]]; then
		[[ $2 == *-enhanced || ($2 == veth && $1 == cx-@(tcp|big)) ]]
	else
		[[ $2 != *-enhanced ]] ||
			awk -v load="$1" '$1 == load && $2 == "datagram" && $7 == "-"' "$BENCH/loads" | grep -q .
	fi
}

plan_memory() {
	if [[ $1 == *-enhanced ]]; then
		plan normal-connectx memory.sh "memory.$1" measure_enhanced_memory "${1%-*}"
	else
		plan normal memory.sh "memory.$1" measure_memory "$1"
	fi
}

plan_scale() {
	local mode peers

	if [[ $1 == *-enhanced ]]; then
		plan icount-connectx scale.sh "cx-2000.$1" measure_scale "$1" "$LATENCY" "$RATE" cx 2000
		return
	fi
	for mode in datagram connected; do
		for peers in "${SCALES[@]}"; do
			plan icount-scale scale.sh "$mode-$peers.$1" measure_scale "$1" "$LATENCY" "$RATE" \
				"$mode" "$peers"
		done
	done
}

plan_lines() {
	plan icount-quad traffic.sh "lines.$1" measure_lines "$1" "$LATENCY" "$RATE"
}

plan_control() {
	local event

	for event in "${EVENTS[@]}"; do
		plan icount-control control.sh "$event.$1" measure_control "$1" "$event"
	done
}

build_guest() {
	local program modules cc=(gcc -O2 -Wall -Werror)

	say "Building the driver, the simulated fabric and the guest"
	"$HARNESS/build" "$KERNEL" fabric "$ROOT/built"
	"$HARNESS/build" "$KERNEL" trial "$ROOT/built"
	"$HARNESS/build" "$KERNEL" peer "$ROOT/built"
	if compgen -G "$WORK/*-connectx.plan" >/dev/null; then
		"$HARNESS/build" "$KERNEL" connectx "$ROOT/built"
		"$HARNESS/extra-modules" "$KERNEL" mlx5 "$ROOT/built"
	fi
	modules=$(cached "bench-${KERNEL##*/}-$(digest <<<"${MODULES[*]}")" unpack_modules \
		"$(package_behind linux-image-6.12-amd64)")
	cp "$modules"/*.ko "$ROOT/modules/"
	cp /usr/bin/chrt "$ROOT/bin/"
	for program in load mark record spread; do
		"${cc[@]}" -o "$ROOT/bin/$program" "$BENCH/guest/$program.c"
	done
	"${cc[@]}" -shared -fPIC -o "$WORK/plugin.so" "$BENCH/plugin.c"
	"$HARNESS/initramfs" "$KERNEL" "$ROOT" "$WORK/initramfs"
}

# boot_guest GUEST QEMU_OPTION...
boot_guest() {
	[[ -e $WORK/$1.plan ]] || return 0
	echo "guest $1" >>"$RECORD"
	IPOIB_AVX2=1 "$HARNESS/boot" "$KERNEL" "$WORK/initramfs" 6.12 "$RESULTS" "$WORK/$1.plan" \
		-chardev "file,id=record,append=on,path=$RECORD" -device isa-debugcon,chardev=record \
		"${@:2}" >&2 &
	wait $!
}

run_plans() {
	build_guest
	say "Measuring; logs: $WORK"
	boot_guest icount -plugin "$WORK/plugin.so,record=$RECORD"
	boot_guest icount-connectx -plugin "$WORK/plugin.so,record=$RECORD" -m 1024
	boot_guest icount-scale -plugin "$WORK/plugin.so,record=$RECORD" -m 2048
	boot_guest icount-quad -plugin "$WORK/plugin.so,record=$RECORD,lines=on"
	boot_guest icount-control -m 2048
	boot_guest normal -smp "$MEMORY_CPUS"
	boot_guest normal-connectx -smp "$MEMORY_CPUS" -m 2048
}

all_passed() { ! grep -q '^FAIL' "$RESULTS"; }

# Print "LOAD DRIVERS MODULE FUNCTION CALLS INSTRUCTIONS SIMULATOR" for each
# function of each run. Each guest has its modules at other addresses.
functions() {
	awk '$1 == "guest" { print ++guest, "0000000000000000 at (programs) [user]" }
		$1 == "run" { run = $2 " " $3 }
		$1 == "block" { print guest, $2, "block", run, $3, $4, $5 }
		$1 ~ /^ffff/ { print guest, $1, "at", $3, $4 }' "$RECORD" |
		sort | cut -d' ' -f2- |
		awk -v runs="$(grep -c '^run ' "$RECORD")" -f "$BENCH/functions.awk"
}
