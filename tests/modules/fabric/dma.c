// SPDX-License-Identifier: GPL-2.0
/*
 * What an adapter can reach in memory.
 *
 * A Mellanox adapter sits behind a simulated IOMMU. A DMA address names a slot
 * in a table and that slot's generation, so it stops working the moment it is
 * unmapped, and no CPU or physical address works at all. With the bounce
 * option the adapter sees a copy of each buffer, so a missing sync shows too.
 *
 * A kernel without per-device DMA operations maps directly; then only
 * addresses outside RAM are caught.
 */
#include <linux/bitfield.h>
#include <linux/dma-map-ops.h>
#include <linux/io.h>
#include <linux/swiotlb.h>

#include "dma.h"
#include "memory.h"
#include "user.h"

#define ADDR_OFFSET	GENMASK_ULL(21, 0)
#define ADDR_SLOT	GENMASK_ULL(39, 22)
#define ADDR_GENERATION	GENMASK_ULL(61, 46)
#define ADDR_TAG	BIT_ULL(62)

#define MAX_SLOTS	(FIELD_MAX(ADDR_SLOT) + 1)
#define CHUNK_SLOTS	128
#define CHUNK_BYTES	((long)(CHUNK_SLOTS * sizeof(struct mapping)))

struct mapping {
	void *cpu;		/* the consumer's buffer; NULL in a free slot */
	void *device;		/* what the adapter sees: @cpu or a bounce buffer */
	u32 size;
	u32 next_free;
	u16 generation;
	u8 dir;
};

/* Under the fabric lock. The free list ends at @slots, the first unused slot. */
struct simfab_dma {
	struct list_head node;
	struct device *dev;
	struct simfab_adapter *adapter;
	u32 slots;
	u32 first_free;
	struct mapping *chunks[BIT(18) / CHUNK_SLOTS];
};

static LIST_HEAD(domains);

/* A real driver has taken the device's driver data. */
static struct simfab_adapter *adapter_of(const struct device *dev)
{
	struct simfab_dma *dma;

	simfab_assert_locked();
	list_for_each_entry(dma, &domains, node)
		if (dma->dev == dev)
			return dma->adapter;
	return NULL;
}

static struct mapping *slot_at(struct simfab_dma *dma, u32 slot)
{
	return &dma->chunks[slot / CHUNK_SLOTS][slot % CHUNK_SLOTS];
}

static dma_addr_t address_of(const struct mapping *map, u32 slot)
{
	return ADDR_TAG | FIELD_PREP(ADDR_GENERATION, map->generation) |
	       FIELD_PREP(ADDR_SLOT, slot) | offset_in_page(map->cpu);
}

/* Find the live mapping that holds all @size bytes at @addr. */
static struct mapping *find_mapping(struct simfab_dma *dma, u64 addr, u64 size, u64 *offset)
{
	u32 slot = FIELD_GET(ADDR_SLOT, addr);
	struct mapping *map;

	if (slot >= dma->slots)
		return NULL;
	map = slot_at(dma, slot);
	*offset = addr - address_of(map, slot);
	return map->cpu && *offset <= map->size && size <= map->size - *offset ? map : NULL;
}

static bool add_slot(struct simfab_dma *dma)
{
	struct mapping **chunk;

	if (dma->slots == MAX_SLOTS)
		return false;
	chunk = &dma->chunks[dma->slots / CHUNK_SLOTS];
	if (!*chunk) {
		*chunk = kzalloc(CHUNK_BYTES, GFP_ATOMIC);
		if (!*chunk)
			return false;
		simfab_overhead_add(CHUNK_BYTES);
	}
	slot_at(dma, dma->slots)->next_free = dma->slots + 1;
	dma->slots++;
	return true;
}

static dma_addr_t add_mapping(struct simfab_adapter *adapter, void *cpu, size_t size,
			      enum dma_data_direction dir, bool bounce)
{
	struct simfab_dma *dma = adapter->dma;
	u32 slot = dma->first_free;
	struct mapping *map;

	if (offset_in_page(cpu) + size > ADDR_OFFSET || (slot == dma->slots && !add_slot(dma)))
		return DMA_MAPPING_ERROR;
	map = slot_at(dma, slot);
	map->device = bounce ? kmemdup(cpu, size, GFP_ATOMIC) : cpu;
	if (!map->device)
		return DMA_MAPPING_ERROR;
	map->cpu = cpu;
	map->size = size;
	map->dir = dir;
	dma->first_free = map->next_free;
	adapter->counters.dma_mappings++;
	return address_of(map, slot);
}

static void remove_mapping(struct simfab_adapter *adapter, struct mapping *map, u32 slot)
{
	if (map->device != map->cpu)
		kfree(map->device);
	map->cpu = NULL;
	map->generation++;
	map->next_free = adapter->dma->first_free;
	adapter->dma->first_free = slot;
	adapter->counters.dma_mappings--;
}

/* In these operations the adapter is NULL if it has just been removed. */
static dma_addr_t map_phys(struct device *dev, phys_addr_t phys, size_t size,
			   enum dma_data_direction dir, unsigned long attrs)
{
	unsigned long flags = simfab_lock();
	struct simfab_adapter *adapter = adapter_of(dev);
	dma_addr_t addr = DMA_MAPPING_ERROR;

	if (adapter && !simfab_fails_locked(adapter, SIMFAB_DMA_MAP))
		addr = add_mapping(adapter, phys_to_virt(phys), size, dir, adapter->config.bounce);
	simfab_unlock(flags);
	return addr;
}

static __maybe_unused dma_addr_t map_page(struct device *dev, struct page *page,
					  unsigned long offset, size_t size,
					  enum dma_data_direction dir, unsigned long attrs)
{
	return map_phys(dev, page_to_phys(page) + offset, size, dir, attrs);
}

static void end_mapping(struct simfab_adapter *adapter, dma_addr_t addr, size_t size,
			enum dma_data_direction dir, unsigned long attrs)
{
	u64 offset;
	struct mapping *map = find_mapping(adapter->dma, addr, 0, &offset);

	if (!map || offset) {
		simfab_violation(adapter, SIMFAB_DMA, "unmap of %pad, which is not mapped", &addr);
		return;
	}
	if (size != map->size || dir != map->dir)
		simfab_violation(adapter, SIMFAB_DMA,
				 "unmap of %zu bytes in direction %d, mapped as %u in direction %d",
				 size, dir, map->size, map->dir);
	if (map->device != map->cpu && map->dir != DMA_TO_DEVICE &&
	    !(attrs & DMA_ATTR_SKIP_CPU_SYNC))
		memcpy(map->cpu, map->device, map->size);
	remove_mapping(adapter, map, FIELD_GET(ADDR_SLOT, addr));
}

static void unmap_phys(struct device *dev, dma_addr_t addr, size_t size,
		       enum dma_data_direction dir, unsigned long attrs)
{
	unsigned long flags = simfab_lock();
	struct simfab_adapter *adapter = adapter_of(dev);

	if (adapter)
		end_mapping(adapter, addr, size, dir, attrs);
	simfab_unlock(flags);
}

static void sync_bounce(struct device *dev, dma_addr_t addr, size_t size, bool for_cpu)
{
	unsigned long flags = simfab_lock();
	struct simfab_adapter *adapter = adapter_of(dev);
	struct mapping *map;
	u64 offset;

	if (!adapter)
		goto unlock;
	map = find_mapping(adapter->dma, addr, size, &offset);
	if (!map)
		simfab_violation(adapter, SIMFAB_DMA, "sync of %zu unmapped bytes at %pad",
				 size, &addr);
	else if (for_cpu && map->dir != DMA_TO_DEVICE)
		memcpy(map->cpu + offset, map->device + offset, size);
	else if (!for_cpu && map->dir != DMA_FROM_DEVICE)
		memcpy(map->device + offset, map->cpu + offset, size);
unlock:
	simfab_unlock(flags);
}

static void sync_for_cpu(struct device *dev, dma_addr_t addr, size_t size,
			 enum dma_data_direction dir)
{
	sync_bounce(dev, addr, size, true);
}

static void sync_for_device(struct device *dev, dma_addr_t addr, size_t size,
			    enum dma_data_direction dir)
{
	sync_bounce(dev, addr, size, false);
}

/* Rings and command blocks, which only a front end's driver has. They are never bounced. */
static void *alloc_shared(struct device *dev, size_t size, dma_addr_t *addr, gfp_t gfp,
			  unsigned long attrs)
{
	struct page *page = alloc_pages_node(dev_to_node(dev), gfp | __GFP_ZERO, get_order(size));
	struct simfab_adapter *adapter;
	unsigned long flags;

	if (!page)
		return NULL;
	flags = simfab_lock();
	adapter = adapter_of(dev);
	*addr = adapter ? add_mapping(adapter, page_address(page), size, DMA_BIDIRECTIONAL, false) :
			  DMA_MAPPING_ERROR;
	simfab_unlock(flags);
	if (*addr != DMA_MAPPING_ERROR)
		return page_address(page);
	__free_pages(page, get_order(size));
	return NULL;
}

static void free_shared(struct device *dev, size_t size, void *cpu, dma_addr_t addr,
			unsigned long attrs)
{
	unmap_phys(dev, addr, size, DMA_BIDIRECTIONAL, 0);
	free_pages((unsigned long)cpu, get_order(size));
}

static const struct dma_map_ops coherent_ops = {
	.alloc = alloc_shared,
	.free = free_shared,
	SIMFAB_MAP_OPS,
};

static const struct dma_map_ops bounce_ops = {
	.alloc = alloc_shared,
	.free = free_shared,
	SIMFAB_MAP_OPS,
	.sync_single_for_cpu = sync_for_cpu,
	.sync_single_for_device = sync_for_device,
};

int simfab_dma_create(struct simfab_adapter *adapter, struct device *dev)
{
	unsigned long flags;
	int err;

	if (!simfab_is_mellanox(&adapter->config))
		return 0;

	adapter->config.bounce |= is_swiotlb_force_bounce(dev);
	set_dma_ops(dev, adapter->config.bounce ? &bounce_ops : &coherent_ops);
	dma_set_max_seg_size(dev, SZ_1G);
	err = dma_set_mask_and_coherent(dev, DMA_BIT_MASK(64));
	if (err)
		return err;
	if (!get_dma_ops(dev))
		return adapter->config.bounce == is_swiotlb_force_bounce(dev) ? 0 : -EOPNOTSUPP;

	adapter->dma = kvzalloc(sizeof(*adapter->dma), GFP_KERNEL);
	if (!adapter->dma)
		return -ENOMEM;
	adapter->dma->dev = get_device(dev);
	adapter->dma->adapter = adapter;
	flags = simfab_lock();
	list_add(&adapter->dma->node, &domains);
	simfab_unlock(flags);
	return 0;
}
EXPORT_SYMBOL_GPL(simfab_dma_create);

/*
 * A mapping that outlives its device is a leak even if a page pool will unmap it
 * later, since a real IOMMU's domain is gone by then. The direct operations that
 * take over here ignore that unmapping.
 */
void simfab_dma_destroy(struct simfab_adapter *adapter)
{
	struct simfab_dma *dma = adapter->dma;
	unsigned int slot, leaked = 0;
	unsigned long flags;

	if (!dma)
		return;

	flags = simfab_lock();
	set_dma_ops(dma->dev, NULL);
	list_del(&dma->node);
	for (slot = 0; slot < dma->slots; slot++) {
		struct mapping *map = slot_at(dma, slot);

		if (!map->cpu)
			continue;
		leaked++;
		remove_mapping(adapter, map, slot);
	}
	if (leaked)
		simfab_violation(adapter, SIMFAB_LEAK, "dma_mappings is %u at removal", leaked);
	adapter->dma = NULL;
	simfab_unlock(flags);

	for (slot = 0; slot < dma->slots; slot += CHUNK_SLOTS) {
		kfree(dma->chunks[slot / CHUNK_SLOTS]);
		simfab_overhead_add(-CHUNK_BYTES);
	}
	put_device(dma->dev);
	kvfree(dma);
}
EXPORT_SYMBOL_GPL(simfab_dma_destroy);

static void *translate(struct simfab_adapter *adapter, const struct ib_sge *sge,
		       enum dma_data_direction dir)
{
	struct mapping *map;
	u64 offset;

	if (sge->lkey & SIMFAB_USER_KEY)
		return simfab_user_memory(adapter, sge, dir == DMA_FROM_DEVICE);
	if (!simfab_is_mellanox(&adapter->config)) {
		void *cpu = (void *)(uintptr_t)sge->addr;

		return virt_addr_valid(cpu) ? cpu : NULL;
	}
	if (!adapter->dma)
		return sge->addr < virt_to_phys(high_memory - 1) && pfn_valid(PHYS_PFN(sge->addr)) ?
		       phys_to_virt(sge->addr) : NULL;

	map = find_mapping(adapter->dma, sge->addr, sge->length, &offset);
	return map && (map->dir == dir || map->dir == DMA_BIDIRECTIONAL) ?
	       map->device + offset : NULL;
}

/* Return memory that the adapter shares with its driver, or NULL. */
void *simfab_dma_shared(struct simfab_adapter *adapter, u64 addr, u32 length)
{
	return translate(adapter, &(struct ib_sge) { addr, length }, DMA_BIDIRECTIONAL);
}
EXPORT_SYMBOL_GPL(simfab_dma_shared);

/* Return the memory behind @sge, or record a violation and return NULL. */
void *simfab_dma_resolve(struct simfab_adapter *adapter, const struct ib_sge *sge,
			 enum dma_data_direction dir)
{
	void *memory = translate(adapter, sge, dir);

	simfab_assert_locked();
	if (!memory)
		simfab_violation(adapter, SIMFAB_DMA, "%u bytes at %#llx are not mapped for %s",
				 sge->length, sge->addr,
				 dir == DMA_TO_DEVICE ? "sending" : "receiving");
	return memory;
}

/* Check a list as it is posted. The addresses are checked again when used. */
int simfab_sges_check(struct simfab_adapter *adapter, const struct ib_sge *sges, int count,
		      u32 lkey, enum dma_data_direction dir)
{
	int i;

	for (i = 0; i < count; i++) {
		if (!sges[i].length) {
			simfab_violation(adapter, SIMFAB_SGE_EMPTY, "entry %d of %d is empty",
					 i, count);
			return -EINVAL;
		}
		if (sges[i].lkey != lkey && !simfab_user_has_key(adapter, lkey, sges[i].lkey)) {
			simfab_violation(adapter, SIMFAB_LKEY, "L_Key %#x, but the PD's is %#x",
					 sges[i].lkey, lkey);
			return -EINVAL;
		}
		if (!simfab_dma_resolve(adapter, &sges[i], dir))
			return -EINVAL;
	}
	return 0;
}
