// SPDX-License-Identifier: GPL-2.0
/*
 * Memory regions, and the rest of what user space needs for verbs.
 *
 * The plain profile passes for a QIB adapter with version 1 of its ABI, for
 * which rdma-core's provider maps no queues and makes every verb a system call.
 */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "user.h"
#include "verbs.h"

#define MAX_REGION_SIZE	SZ_16M

/**
 * struct region - a memory region
 * @ibmr: the core's object
 * @node: on the adapter's list, if it is a user's; under the fabric lock
 * @pd_lkey: the L_Key of its PD
 * @writable: receives may use it
 * @iova: the address by which work requests know its start
 * @length: its size
 * @memory: the kernel's mapping of its start
 * @pinned: entries of @pages
 * @pages: its pages
 */
struct region {
	struct ib_mr ibmr;
	struct list_head node;
	u32 pd_lkey;
	bool writable;
	u64 iova;
	u64 length;
	void *memory;
	int pinned;
	struct page *pages[];
};

struct context {
	struct ib_ucontext ibucontext;
};

static struct region *region_alloc(int pages)
{
	struct region *region = kvzalloc(struct_size(region, pages, pages), GFP_KERNEL);

	if (region)
		INIT_LIST_HEAD(&region->node);
	return region;
}

static void region_free(struct region *region)
{
	if (region->memory)
		vunmap(region->memory - offset_in_page(region->memory));
	unpin_user_pages_dirty_lock(region->pages, region->pinned, region->writable);
	kvfree(region);
}

static int region_map(struct region *region, u64 start, int pages)
{
	int pinned = pin_user_pages_fast(start & PAGE_MASK, pages,
					 FOLL_LONGTERM | (region->writable ? FOLL_WRITE : 0),
					 region->pages);
	void *mapping;

	region->pinned = max(pinned, 0);
	if (pinned != pages)
		return -EFAULT;
	mapping = vmap(region->pages, pages, VM_MAP, PAGE_KERNEL);
	if (!mapping)
		return -ENOMEM;
	region->memory = mapping + offset_in_page(start);
	return 0;
}

static struct ib_mr *reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova,
				 int access, SIMFAB_DMA_HANDLE struct ib_udata *udata)
{
	int pages = PFN_UP(offset_in_page(start) + length);
	static atomic_t last_key;
	struct region *region;
	unsigned long flags;
	int err;

	if (!length || length > MAX_REGION_SIZE)
		return ERR_PTR(-EINVAL);
	region = region_alloc(pages);
	if (!region)
		return ERR_PTR(-ENOMEM);
	region->ibmr.lkey = SIMFAB_USER_KEY | atomic_inc_return(&last_key) << 1;
	region->pd_lkey = simfab_pd_lkey(ibpd);
	region->writable = access & IB_ACCESS_LOCAL_WRITE;
	region->iova = iova;
	region->length = length;
	err = region_map(region, start, pages);
	if (err) {
		region_free(region);
		return ERR_PTR(err);
	}

	flags = simfab_lock();
	list_add(&region->node, &to_adapter(ibpd->device)->regions);
	simfab_unlock(flags);
	return &region->ibmr;
}

static struct ib_mr *get_dma_mr(struct ib_pd *ibpd, int access)
{
	struct region *region = region_alloc(0);

	if (!region)
		return ERR_PTR(-ENOMEM);
	region->ibmr.lkey = simfab_pd_lkey(ibpd);
	return &region->ibmr;
}

static int dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct region *region = container_of(ibmr, struct region, ibmr);
	unsigned long flags = simfab_lock();

	list_del(&region->node);
	simfab_unlock(flags);
	region_free(region);
	return 0;
}

static struct region *find_region(struct simfab_adapter *adapter, u32 lkey)
{
	struct region *region;

	simfab_assert_locked();
	list_for_each_entry(region, &adapter->regions, node)
		if (region->ibmr.lkey == lkey)
			return region;
	return NULL;
}

/* Whether @lkey is a user's region in the PD that has @pd_lkey. */
bool simfab_user_has_key(struct simfab_adapter *adapter, u32 pd_lkey, u32 lkey)
{
	const struct region *region = find_region(adapter, lkey);

	return region && region->pd_lkey == pd_lkey;
}

/* The memory behind @sge if a user's region holds all of it, or NULL. */
void *simfab_user_memory(struct simfab_adapter *adapter, const struct ib_sge *sge, bool write)
{
	const struct region *region = find_region(adapter, sge->lkey);
	u64 offset;

	if (!region || (write && !region->writable))
		return NULL;
	offset = sge->addr - region->iova;
	return offset <= region->length && sge->length <= region->length - offset ?
	       region->memory + offset : NULL;
}

static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	return 0;
}

/* Nothing is mapped into the process, so there is nothing to take back. */
static void end_ucontext(struct ib_ucontext *context)
{
}

static const struct ib_device_ops region_ops = {
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
};

static const struct ib_device_ops context_ops = {
	.uverbs_abi_ver = 1,
	.alloc_ucontext = alloc_ucontext,
	.dealloc_ucontext = end_ucontext,
	.disassociate_ucontext = end_ucontext,
	INIT_RDMA_OBJ_SIZE(ib_ucontext, context, ibucontext),
};

void simfab_user_init(struct simfab_adapter *adapter)
{
	struct ib_device *ibdev = &adapter->ibdev;

	INIT_LIST_HEAD(&adapter->regions);
	ib_set_device_ops(ibdev, &region_ops);
	if (simfab_is_mellanox(&adapter->config))
		return;
	ib_set_device_ops(ibdev, &context_ops);
	ibdev->uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_POST_SEND) |
				  BIT_ULL(IB_USER_VERBS_CMD_POST_RECV) |
				  BIT_ULL(IB_USER_VERBS_CMD_POLL_CQ) |
				  BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ);
}
