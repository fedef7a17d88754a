# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: modules clean demo test lint

modules clean:
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@

demo test lint:
	@$(MAKE) --no-print-directory -C tests $@
