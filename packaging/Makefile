# SPDX-License-Identifier: GPL-2.0
#
# See Documentation/admin/installing.rst. The scripts take KVER, KDIR, OFA_DIR, SIGN_KEY,
# SIGN_CERT, PREFIX and DESTDIR from the environment, where make puts them.
# They run at the top of the tree, so that relative paths mean what was typed.

.PHONY: deb rpm install uninstall

deb rpm:
	@cd .. && packaging/$@/build

install uninstall:
	@cd .. && packaging/direct $@
