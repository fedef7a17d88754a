# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The first steps of "make soak SEED=1".

short_soak() {
	# shellcheck source=tests/guest/soak.sh
	. /guest/soak.sh
	soak 1 log
	while ((STEP < 14)); do
		soak_step
	done
}
scenario soak checked guest=smp modules=trial,peer limit=900 -- short_soak
