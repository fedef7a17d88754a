# SPDX-License-Identifier: GPL-2.0
#
# See Documentation/admin/hardware.rst. Settings reach the script in its environment.

.PHONY: hwcheck

hwcheck:
	@./hwcheck
