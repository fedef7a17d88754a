# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The driver's unit tests, from tests/kunit.

scenario kunit compat main checked debug modules=kunit guest=icount-avx2 limit=300 -- kunit ipoib_kunit
