// SPDX-License-Identifier: GPL-2.0
/* The small verbs objects: PDs, address handles, attachments. */
#include "qp.h"
#include "verbs.h"

#define LKEY_STEP	0x100

static void count_live(struct ib_device *ibdev, enum simfab_object object, int change)
{
	unsigned long flags = simfab_lock();

	to_adapter(ibdev)->counters.live[object] += change;
	simfab_unlock(flags);
}

/* Each PD has an L_Key of its own, so a key from anywhere else is caught. */
static int alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	static atomic_t last_lkey;

	if (simfab_fails(to_adapter(ibpd->device), SIMFAB_ALLOC_PD))
		return -ENOMEM;
	to_pd(ibpd)->lkey = atomic_add_return(LKEY_STEP, &last_lkey);
	count_live(ibpd->device, SIMFAB_PDS, 1);
	return 0;
}

static int dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	count_live(ibpd->device, SIMFAB_PDS, -1);
	return 0;
}

int simfab_address_set(struct simfab_address *address, const struct rdma_ah_attr *attr)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(attr);
	bool has_grh = rdma_ah_get_ah_flags(attr) & IB_AH_GRH;

	if (has_grh && grh->sgid_index >= SIMFAB_GUIDS)
		return -EINVAL;

	*address = (struct simfab_address) {
		.dlid = rdma_ah_get_dlid(attr),
		.port_num = rdma_ah_get_port_num(attr),
		.sl = rdma_ah_get_sl(attr),
		.static_rate = rdma_ah_get_static_rate(attr),
		.has_grh = has_grh,
	};
	if (has_grh) {
		address->dgid = grh->dgid;
		address->flow_label = grh->flow_label;
		address->sgid_index = grh->sgid_index;
		address->hop_limit = grh->hop_limit;
		address->traffic_class = grh->traffic_class;
	}
	return 0;
}

void simfab_address_get(const struct simfab_address *address, struct rdma_ah_attr *attr)
{
	union ib_gid dgid = address->dgid;

	*attr = (struct rdma_ah_attr) { .type = RDMA_AH_ATTR_TYPE_IB };
	rdma_ah_set_port_num(attr, address->port_num);
	rdma_ah_set_static_rate(attr, address->static_rate);
	rdma_ah_set_dlid(attr, address->dlid);
	rdma_ah_set_sl(attr, address->sl);
	if (address->has_grh)
		rdma_ah_set_grh(attr, &dgid, address->flow_label, address->sgid_index,
				address->hop_limit, address->traffic_class);
}

static int create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	int err;

	if (!to_pd(ibah->pd)->management &&
	    simfab_fails(to_adapter(ibah->device), SIMFAB_CREATE_AH))
		return -ENOMEM;
	err = simfab_address_set(&to_ah(ibah)->address, init->ah_attr);
	if (!err)
		count_live(ibah->device, SIMFAB_AHS, 1);
	return err;
}

static int destroy_ah(struct ib_ah *ibah, u32 ah_flags)
{
	struct simfab_adapter *adapter = to_adapter(ibah->device);
	struct simfab_ah *ah = to_ah(ibah);
	unsigned long flags = simfab_lock();
	struct simfab_qp *qp;
	int bucket;

	if (ah->sends) {
		simfab_violation(adapter, SIMFAB_AH,
				 "handle for LID %#x destroyed under %u unretired sends",
				 ah->address.dlid, ah->sends);
		hash_for_each(adapter->qps, bucket, qp, node)
			simfab_sq_forget_ah(&qp->sq, ah);
	}
	adapter->counters.live[SIMFAB_AHS]--;
	simfab_unlock(flags);
	return 0;
}

/* The MAD layer needs this to match responses to requests. */
static int query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	simfab_address_get(&to_ah(ibah)->address, attr);
	return 0;
}

static struct simfab_attachment *find_attachment(struct simfab_qp *qp, const union ib_gid *mgid)
{
	struct simfab_attachment *attachment;

	hash_for_each_possible(qp->adapter->attachments, attachment, node, simfab_mgid_hash(mgid))
		if (attachment->qp == qp && !memcmp(&attachment->mgid, mgid, sizeof(*mgid)))
			return attachment;
	return NULL;
}

/* Attaching twice has no further effect. */
int simfab_attach(struct simfab_qp *qp, const union ib_gid *mgid)
{
	struct simfab_attachment *attachment;

	simfab_assert_locked();
	if (simfab_fails_locked(qp->adapter, SIMFAB_ATTACH_MCAST))
		return -ENOMEM;
	if (find_attachment(qp, mgid))
		return 0;
	attachment = kzalloc(sizeof(*attachment), GFP_ATOMIC);
	if (!attachment)
		return -ENOMEM;
	attachment->mgid = *mgid;
	attachment->qp = qp;
	hash_add(qp->adapter->attachments, &attachment->node, simfab_mgid_hash(mgid));
	qp->adapter->counters.live[SIMFAB_ATTACHMENTS]++;
	return 0;
}
EXPORT_SYMBOL_GPL(simfab_attach);

static void end_attachment(struct simfab_attachment *attachment)
{
	attachment->qp->adapter->counters.live[SIMFAB_ATTACHMENTS]--;
	hash_del(&attachment->node);
	kfree(attachment);
}

int simfab_detach(struct simfab_qp *qp, const union ib_gid *mgid)
{
	struct simfab_attachment *attachment = find_attachment(qp, mgid);

	simfab_assert_locked();
	if (simfab_fails_locked(qp->adapter, SIMFAB_DETACH_MCAST))
		return -EIO;
	if (!attachment)
		return -EINVAL;
	end_attachment(attachment);
	return 0;
}
EXPORT_SYMBOL_GPL(simfab_detach);

/* Return how many groups @qp was attached to. */
unsigned int simfab_detach_all(struct simfab_qp *qp)
{
	struct simfab_attachment *attachment;
	unsigned int bucket, count = 0;
	struct hlist_node *next;

	hash_for_each_safe(qp->adapter->attachments, bucket, next, attachment, node) {
		if (attachment->qp == qp) {
			end_attachment(attachment);
			count++;
		}
	}
	return count;
}
EXPORT_SYMBOL_GPL(simfab_detach_all);

static int attach_mcast(struct ib_qp *ibqp, union ib_gid *mgid, u16 mlid)
{
	unsigned long flags;
	int err;

	might_sleep();
	flags = simfab_lock();
	err = simfab_attach(to_qp(ibqp), mgid);
	simfab_unlock(flags);
	return err;
}

static int detach_mcast(struct ib_qp *ibqp, union ib_gid *mgid, u16 mlid)
{
	unsigned long flags;
	int err;

	might_sleep();
	flags = simfab_lock();
	err = simfab_detach(to_qp(ibqp), mgid);
	simfab_unlock(flags);
	return err;
}

const struct ib_device_ops simfab_verbs_ops = {
	.alloc_pd = alloc_pd,
	.dealloc_pd = dealloc_pd,
	.create_ah = create_ah,
	SIMFAB_USER_AH(create_ah)	/* ib_umad */
	.destroy_ah = destroy_ah,
	.query_ah = query_ah,
	.attach_mcast = attach_mcast,
	.detach_mcast = detach_mcast,
	INIT_RDMA_OBJ_SIZE(ib_pd, simfab_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_ah, simfab_ah, ibah),
};
