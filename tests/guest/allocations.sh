# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Failing our driver's allocations, on the debug and light kernels. INJECTOR is
# failslab or fail_page_alloc.

inject() { echo "$3" >"/sys/kernel/debug/$1/$2"; }
injected() { echo "$(<"/sys/kernel/debug/$1/$2")"; }

# aim INJECTOR DEPTH: only at allocations with our module among that many callers.
aim() {
	local module=/sys/module/ib_ipoib_trial text bounds

	report injecting "$1"
	text=$(<"$module/sections/.text")
	inject "$1" require-start "$text"
	printf -v text 0x%x $((text + $(<"$module/coresize")))
	inject "$1" require-end "$text"
	inject "$1" stacktrace-depth "$2"
	inject "$1" verbose 0
	inject "$1" ignore-gfp-wait N
	[[ $1 == failslab ]] || inject "$1" min-order 0

	# DMA debugging turns itself off if an allocation of its own fails.
	[[ -e /tmp/dma-debug ]] || grep -m 1 -A 1 ' add_dma_entry$' /proc/kallsyms >/tmp/dma-debug || true
	mapfile -t bounds </tmp/dma-debug
	((${#bounds[@]})) || return 0
	inject "$1" reject-start "0x${bounds[0]%% *}"
	inject "$1" reject-end "0x${bounds[1]%% *}"
}

# fail_nth INJECTOR N: that one fails, counting from now, if the last has failed.
# The injector fails multiples of its interval, by a count that cannot be reset.
fail_nth() {
	local count

	get count injected "$1" interval
	inject "$1" interval $((count + $2))
	inject "$1" times 1
	inject "$1" probability 100
}

has_failed() { is injected "$1" times -eq 0; }

# fail_share INJECTOR PERCENT COMMAND...: that share fails while COMMAND runs, which is
# repeated until one has. The interval is put back, since fail_nth counts by it.
fail_share() {
	local interval plenty=1000000

	# mlx5 leaks an object for good if it has no memory for the command that destroys it.
	if compgen -G "$FABRIC/adapters/*/pci" >/dev/null; then aim "$1" 6; else aim "$1" 32; fi
	get interval injected "$1" interval
	inject "$1" interval 1
	inject "$1" times "$plenty"
	inject "$1" probability "$2"
	while is injected "$1" times -eq "$plenty"; do
		"${@:3}"
	done
	inject "$1" probability 0
	inject "$1" interval "$interval"
}
