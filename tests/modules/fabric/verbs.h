/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_VERBS_H
#define SIMFAB_VERBS_H

#include <linux/jhash.h>

#include "adapter.h"

/* @management: QP0 or QP1 uses it, so it is the IB core's. */
struct simfab_pd {
	struct ib_pd ibpd;
	u32 lkey;
	bool management;
};

/* @sends, under the fabric lock, counts the work requests not yet retired. */
struct simfab_ah {
	struct ib_ah ibah;
	struct simfab_address address;
	unsigned int sends;
};

/* A QP's membership of a multicast group, in the adapter's table. */
struct simfab_attachment {
	struct hlist_node node;
	union ib_gid mgid;
	struct simfab_qp *qp;
};

static inline struct simfab_pd *to_pd(struct ib_pd *ibpd)
{
	return container_of(ibpd, struct simfab_pd, ibpd);
}

static inline u32 simfab_pd_lkey(struct ib_pd *ibpd)
{
	return to_pd(ibpd)->lkey;
}

static inline struct simfab_ah *to_ah(struct ib_ah *ibah)
{
	return container_of(ibah, struct simfab_ah, ibah);
}

static inline u32 simfab_mgid_hash(const union ib_gid *mgid)
{
	return jhash(mgid, sizeof(*mgid), 0);
}

extern const struct ib_device_ops simfab_verbs_ops;

int simfab_address_set(struct simfab_address *address, const struct rdma_ah_attr *attr);
void simfab_address_get(const struct simfab_address *address, struct rdma_ah_attr *attr);

int simfab_attach(struct simfab_qp *qp, const union ib_gid *mgid);
int simfab_detach(struct simfab_qp *qp, const union ib_gid *mgid);
unsigned int simfab_detach_all(struct simfab_qp *qp);

#endif
