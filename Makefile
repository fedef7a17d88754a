# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

TESTING := demo check test test-full soak coverage lint bench bench-native profile check-kernels
PACKAGING := deb rpm install uninstall

define HELP
Building:
  modules        ib_ipoib.ko for the kernel in KDIR (the default target);
                 IPOIB_TRIAL=1 builds ib_ipoib_trial.ko, which loads beside stock
  tools          ipoibctl
  docs           the manuals, as HTML
  compile_commands.json
                 the driver's and ipoibctl's compiler commands, for clangd
  clean          remove what "modules" built

Installing:
  deb, rpm       a DKMS package in dist/, or with KVER=RELEASE a prebuilt module
  install        install through DKMS, without a package
  uninstall      undo that

Testing in QEMU, with no InfiniBand hardware:
  demo           ping and iperf3 through the driver, and its cost beside stock's
  lint           the linters
  check          the linters and the main scenarios; builds no kernel
  test           the linters, KUnit and the scenarios, on three kernels
  test-full      what "test" leaves out: packages, real programs and heavy faults
  soak           faults in a seeded order [SEED=N] [MINUTES=N] [KCSAN=1|CONNECTX=1]
  coverage       the driver's line coverage
  check-kernels  compile for the newest kernel, also with clang and for arm64
  bench          instruction counts and memory, beside stock's
  bench-native   time the vector checksum on this machine
  profile        where one of bench's loads spends its instructions

Testing on hardware:
  hwcheck        try the driver between two nodes, with PEER=ADDRESS
endef

.PHONY: modules clean tools docs hwcheck help compile_commands.json $(TESTING) $(PACKAGING)

modules clean:
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@

tools:
	$(MAKE) -C tools/ipoibctl

docs:
	@$(MAKE) --no-print-directory -C Documentation

help:
	@: $(info $(HELP))

# Where the running kernel has no headers and KDIR is not given, Debian's 6.12 stands in.
compile_commands.json:
	@tests/harness/packages $@
	@tests/harness/compile-commands "$(if $(filter file,$(origin KDIR)),$(wildcard $(KDIR)),$(KDIR))"

hwcheck:
	@$(MAKE) --no-print-directory -C tools/hwcheck

$(TESTING):
	@$(MAKE) --no-print-directory -C tests $@

$(PACKAGING):
	@$(MAKE) --no-print-directory -C packaging $@
