# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

TESTING := demo check test test-full soak coverage lint bench profile check-kernels
PACKAGING := deb rpm install uninstall

.PHONY: modules clean tools docs hwcheck $(TESTING) $(PACKAGING)

modules clean:
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@

tools:
	$(MAKE) -C tools/ipoibctl

docs:
	@$(MAKE) --no-print-directory -C Documentation

hwcheck:
	@$(MAKE) --no-print-directory -C tools/hwcheck

$(TESTING):
	@$(MAKE) --no-print-directory -C tests $@

$(PACKAGING):
	@$(MAKE) --no-print-directory -C packaging $@
