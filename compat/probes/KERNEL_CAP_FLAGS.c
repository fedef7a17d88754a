// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

static inline bool probe(const struct ib_device_attr *attrs)
{
	return attrs->kernel_cap_flags & IBK_UD_TSO;
}
