# SPDX-License-Identifier: GPL-2.0
#
# See Documentation/dev/testing.rst.

.PHONY: check test test-full soak coverage demo lint bench bench-native profile check-kernels

test check lint:
	@harness/packages $@
	@harness/$@

test-full:
	@harness/test-full

soak coverage:
	@$@/run

check-kernels:
	@harness/check-kernels

demo:
	@harness/packages demo
	@demo/run

bench profile:
	@harness/packages $@
	@bench/$@

bench-native:
	@harness/packages bench
	@bench/native
