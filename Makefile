# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: modules clean demo test lint bench profile

modules clean:
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@

demo test lint bench profile:
	@$(MAKE) --no-print-directory -C tests $@
