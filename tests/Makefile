# SPDX-License-Identifier: GPL-2.0
#
# See Documentation/testing.rst.

.PHONY: test demo lint bench profile

test:
	@harness/packages test
	@harness/all

demo:
	@harness/packages demo
	@harness/demo

lint:
	@harness/packages lint
	@harness/lint

bench profile:
	@harness/packages $@
	@bench/$@
