# SPDX-License-Identifier: GPL-2.0
#
# See Documentation/dev/testing.rst.

.PHONY: test test-full soak coverage demo lint bench profile check-kernels

test:
	@harness/packages test
	@harness/test

test-full:
	@harness/test-full

soak coverage:
	@$@/run

check-kernels:
	@harness/check-kernels

demo:
	@harness/packages demo
	@demo/run

lint:
	@harness/packages lint
	@harness/lint

bench profile:
	@harness/packages $@
	@bench/$@
