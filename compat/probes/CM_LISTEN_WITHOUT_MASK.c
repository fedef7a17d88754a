// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_cm.h>

static inline int probe(struct ib_cm_id *id)
{
	return ib_cm_listen(id, 0);
}
