// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_sa.h>

static inline int probe(void (*done)(int, struct sa_path_rec *, int, void *))
{
	return ib_sa_path_rec_get(NULL, NULL, 0, NULL, 0, 0, 0, done, NULL, NULL);
}
