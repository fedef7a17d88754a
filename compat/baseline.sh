# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# usage: baseline.sh COMPILER_COMMAND...
#
# Stop the build with one line if it cannot give a sound module. probes.mk sets the variables.

here=${0%/*}

stop() {
	echo "error: $*" >&2
	exit 1
}

has_ib_core() { grep -qsw ib_register_client "$1"; }

[ "$PAGE_POOL" ] || stop "Linux $RELEASE was built without CONFIG_PAGE_POOL, which ib_ipoib needs"
[ "$INFINIBAND$OFA_DIR" ] ||
	stop "Linux $RELEASE was built without CONFIG_INFINIBAND, which ib_ipoib needs"

# One stack's headers with another's symbols give a module that loads, with the wrong layouts.
for file in $SYMBOLS; do
	[ "$file" = "$OFA_DIR/Module.symvers" ] || ! has_ib_core "$file" ||
		stop "$file has another RDMA stack than the headers; set OFA_DIR, which gives both"
done
if [ "$OFA_DIR" ]; then
	{ has_ib_core "$OFA_DIR/Module.symvers" && [ -e "$OFA_DIR/include/linux/compat-2.6.h" ]; } ||
		stop "OFA_DIR=$OFA_DIR is not the development directory of MLNX_OFED or DOCA"
fi

# Without this, a broken compiler or header would read as "every feature is absent".
"$@" "$here/baseline.c" ||
	stop "$here/baseline.c must compile on every kernel, so no probe can be trusted"
"$@" "$here/oldest.c" 2>/dev/null ||
	stop "Linux $RELEASE is too old; ib_ipoib needs Linux 5.10, EL 8.10 or later"

[ "$OFA_DIR" ] || exit 0
verbs=$("$@" -H "$here/oldest.c" 2>&1 | sed -n 's,^\.* \(.*/rdma/ib_verbs\.h\)$,\1,p' | head -n 1)
[ "$verbs" = "$OFA_DIR/include/rdma/ib_verbs.h" ] ||
	stop "the compiler takes $verbs, but the symbols are those of $OFA_DIR"
