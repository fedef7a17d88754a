// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_mad.h>

static inline void probe(struct ib_mad_send_buf *buf)
{
	ib_cancel_mad(buf);
}
