# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The simulator's own tests, from tests/modules/fabric/selftest.

scenario fabric-selftest checked debug modules=selftest limit=300 -- kunit simfab_test
