# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The first steps of "make soak SEED=1".

# short_soak STEPS [connectx]
short_soak() {
	# shellcheck source=tests/guest/soak.sh
	. /guest/soak.sh
	soak 1 log "${2-}"
	while ((STEP < $1)); do
		soak_step
	done
}
scenario soak checked guest=smp modules=trial,peer limit=900 -- short_soak 14
scenario soak-connectx slow debug guest=quad modules=trial,peer,connectx limit=2400 -- \
	short_soak 26 connectx
