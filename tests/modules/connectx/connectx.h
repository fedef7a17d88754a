/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ConnectX InfiniBand PCI function, for the unmodified mlx5 drivers.
 *
 * This is a front end of simfab, which supplies the port and the transport. The drivers
 * never call in: they share only memory and interrupts with the model. Everything but
 * plugging and unplugging runs under the fabric lock.
 */
#ifndef CONNECTX_H
#define CONNECTX_H

#include <linux/mlx5/cq.h>
#include <linux/mlx5/driver.h>
#include <linux/mlx5/qp.h>
#include <linux/pci.h>
#include <linux/version.h>

#include "../fabric/frame.h"
#include "../fabric/frontend.h"
#include "../fabric/log.h"
#include "../fabric/qp.h"

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#define MLX5_SEND_WQE_MAX_SIZE			(MLX5_SEND_WQE_MAX_WQEBBS * MLX5_SEND_WQE_BB)
#define MLX5_IFC_FLOW_DESTINATION_TYPE_TIR	MLX5_FLOW_DESTINATION_TYPE_TIR
#define c_eqn_or_apu_element			c_eqn
#endif

#define CX_MASK24	0xffffff
#define CX_CLOCK_KHZ	156250

/* The BAR: initialization segment, MSI-X table and pending bits, then UAR pages. */
#define CX_BAR_SIZE	SZ_256K
#define CX_MSIX_TABLE	0x4000
#define CX_MSIX_PBA	0x5000
#define CX_UAR_BASE	0x10000
#define CX_LOG_BF_SIZE	9

/* Values of ulp_stateless_offload_mode. */
enum { CX_ULP_NONE, CX_ULP_BASIC, CX_ULP_ENHANCED };

enum cx_kind {
	CX_QP, CX_SQ, CX_RQ, CX_RMP, CX_XRC_SRQ, CX_CQ, CX_EQ, CX_MKEY, CX_PD, CX_UAR, CX_XRCD,
	CX_COUNTER, CX_DOMAIN, CX_TIS, CX_TIR, CX_RQT, CX_TABLE, CX_GROUP, CX_KINDS
};

/**
 * struct cx_object - anything that a command creates; first in the structure of each kind
 * @link: in the function's list of its kind
 * @hca: the function
 * @kind: what it is
 * @id: its number
 * @users: how many other objects keep it from being destroyed
 * @used: the objects that it keeps so
 * @release: undoes what is particular to its kind; optional
 * @pages: the pages of its ring, if it has one
 * @page_shift: their size
 * @rcu: frees it, since a timer of its may be waiting for the fabric lock
 */
struct cx_object {
	struct list_head link;
	struct cx_hca *hca;
	enum cx_kind kind;
	u32 id;
	unsigned int users;
	struct cx_object *used[4];
	void (*release)(struct cx_object *obj);
	void **pages;
	u8 page_shift;
	struct rcu_head rcu;
};

struct cx_eq {
	struct cx_object obj;
	u64 events;
	u32 produced;
	u16 vector;
	u8 log_size;
};

/**
 * struct cx_cq - a completion queue
 * @obj: the object
 * @eq: where its events go
 * @record: the driver's consumer index, and then its request to arm
 * @produced: how many entries have been written
 * @solicited: @produced after the latest entry that was solicited or an error
 * @request: the request that armed it
 * @cause: the counters of the queue that wrote the latest entry
 * @deadline: when a moderated event is due, or 0
 * @period: moderation: microseconds for which an event is delayed
 * @max_count: moderation: entries that end the delay, or 0 for no limit
 * @log_size: of the ring, in entries
 * @armed: an event is wanted
 * @fired: it has had an event
 * @overrun: it has overflowed, which is fatal
 * @awaited: the engine has waited for the driver since the ring was last near empty
 */
struct cx_cq {
	struct cx_object obj;
	struct cx_eq *eq;
	__be32 *record;
	u32 produced, solicited, request;
	u64 *cause;
	ktime_t deadline;
	u16 period, max_count;
	u8 log_size;
	bool armed, fired, overrun, awaited;
};

/**
 * struct cx_ring - the send or receive ring of a QP, SQ, RQ or RMP
 * @owner: that object
 * @cq: where its entries complete
 * @record: the driver's producer counter, or NULL if there is no ring
 * @offset: where it starts in the pages of @owner
 * @pd: the protection domain of its buffers
 * @bytes: how much it has carried
 * @consumed: the counter of the next entry
 * @log_size: in entries
 * @log_stride: of an entry, in bytes
 */
struct cx_ring {
	struct cx_object *owner;
	struct cx_cq *cq;
	__be32 *record;
	u32 offset, pd;
	u64 bytes;
	u16 consumed;
	u8 log_size, log_stride;
};

/* The entries up to the counter @end, which may be carried out from @due on. */
struct cx_batch {
	u16 end;
	ktime_t due;
};

/**
 * struct cx_sender - a send ring, and the transport that serves it
 * @qp: the transport
 * @ring: the ring
 * @link: in the function's list of senders
 * @tis: for an SQ, what names the QP that it sends for, or NULL
 * @ulp: the offloads of that QP
 * @rung: all that the doorbell has announced
 * @oldest: the part of that which was announced first
 * @blocks: the length of the WQE that has been read into @send, or 0 if none has
 * @opcode: the opcode of that WQE
 * @signalled: that WQE asks for a completion
 * @send: a struct simfab_send, with room for the longest WQE
 */
struct cx_sender {
	struct simfab_qp qp;
	struct cx_ring ring;
	struct list_head link;
	struct cx_tis *tis;
	u8 ulp;
	struct cx_batch rung, oldest;
	u16 blocks;
	u8 opcode;
	bool signalled;
	u64 send[(sizeof(struct simfab_send) + MLX5_SEND_WQE_MAX_SIZE) / sizeof(u64)];
};

/* A struct simfab_recv, with room for the longest scatter list. */
#define CX_MAX_SCATTER	32
#define CX_RECV_WORDS	((sizeof(struct simfab_recv) + \
			  CX_MAX_SCATTER * sizeof(struct ib_sge)) / sizeof(u64))

/* An RQ, or an RMP, which is an SRQ. @head and @limit are the latter's. */
struct cx_rq {
	struct cx_object obj;
	struct cx_ring ring;
	u16 head, limit;
	u8 state;
};

struct cx_sq {
	struct cx_object obj;
	struct cx_sender sender;
};

struct cx_tis {
	struct cx_object obj;
	u32 underlay;
};

/**
 * struct cx_qp - a queue pair
 * @obj: the object
 * @sender: its transport and send ring. An underlay QP has no rings of its own.
 * @rq: its receive ring
 * @srq: the RMP that it receives from instead, or NULL
 * @flushing: in the function's list while its receives are flushed as they are posted
 * @root_table: for an underlay QP, the flow table that finds a packet its RQ
 * @type: an MLX5_QP_ST_* value
 * @held: room for the receive of a message in progress
 */
struct cx_qp {
	struct cx_object obj;
	struct cx_sender sender;
	struct cx_ring rq;
	struct cx_rq *srq;
	struct list_head flushing;
	u32 root_table;
	u8 type;
	u64 held[CX_RECV_WORDS];
};

/* How a TIR hashes. */
struct cx_rss {
	u32 fields;
	u8 function;
	bool symmetric;
	u8 key[40];
};

/**
 * struct cx_hca - one PCI function
 * @adapter: simfab's side of it
 * @link: in the list of functions that are polled
 * @slot: its place in the window of BARs, and its PCI domain
 * @sysdata: of its bus
 * @window: of its bus
 * @bus_numbers: of its bus
 * @bus: a root bus of its own
 * @config: its configuration space
 * @bar: its registers
 * @pending_vectors: MSI-X vectors that have yet to be sent
 * @heartbeat: the health counter
 * @caps: its general capabilities
 * @description: its node description, as the driver has set it
 * @objects: by kind
 * @senders: all that have a send ring
 * @flushing: the QPs whose receives are flushed as they are posted
 * @rules: the flow table entries
 * @awaited: how many CQs the engine has waited for
 * @moderation: expires at the earliest deadline of a CQ
 * @logging: send WQEs are added to @descriptors
 * @descriptors: a line for each
 */
struct cx_hca {
	struct simfab_adapter *adapter;
	struct list_head link;
	unsigned int slot;
	struct pci_sysdata sysdata;
	struct resource window, bus_numbers;
	struct pci_bus *bus;
	u8 config[PCI_CFG_SPACE_SIZE];
	void __iomem *bar;
	unsigned long pending_vectors;
	u32 heartbeat;
	u32 caps[MLX5_ST_SZ_DW(cmd_hca_cap)];
	char description[IB_DEVICE_NODE_DESC_MAX];
	struct {
		struct xarray by_id;
		struct list_head all;
		u32 next_id;
	} objects[CX_KINDS];
	struct list_head senders, flushing, rules;
	unsigned int awaited;
	struct hrtimer moderation;
	bool logging;
	struct simfab_log descriptors;
};

/* @kind is that of the object which the opcode is about. */
struct cx_cmd {
	struct cx_hca *hca;
	enum cx_kind kind;
	void *in, *out;
	u32 in_len;
	u16 opcode;
};

/* A command's handler returns MLX5_CMD_STAT_*. */
typedef u8 cx_handler(struct cx_cmd *cmd);

#define cx_for_each(pos, hca, kind) list_for_each_entry(pos, &(hca)->objects[kind].all, obj.link)

/* Records something that a driver must not do, or that is not modelled. Evaluates to @result. */
#define cx_violation(hca, result, fmt, ...) \
	(simfab_violation((hca)->adapter, SIMFAB_INTERFACE, fmt, ##__VA_ARGS__), (result))

static inline struct simfab_port *cx_port(const struct cx_hca *hca)
{
	return &hca->adapter->ports[1];
}

static inline struct cx_sender *cx_sender_of(struct simfab_qp *qp)
{
	return container_of(qp, struct cx_sender, qp);
}

static inline struct cx_qp *cx_qp_of(struct simfab_qp *qp)
{
	return container_of(qp, struct cx_qp, sender.qp);
}

/* The first vector is for commands and port events. */
static inline unsigned int cx_vectors(const struct cx_hca *hca)
{
	return hca->adapter->config.vectors + 1;
}

static inline u64 cx_clock(void)
{
	return mul_u64_u32_div(ktime_get_ns(), CX_CLOCK_KHZ, NSEC_PER_MSEC);
}

/* caps.c */
void cx_caps_init(struct cx_hca *hca);
cx_handler cx_query_caps, cx_set_caps, cx_query_issi, cx_query_adapter;

/* cmd.c */
void cx_cmd_init(struct cx_hca *hca);
bool cx_cmd_poll(struct cx_hca *hca);
void cx_cmd_crash(struct simfab_adapter *adapter);

/* cq.c */
void cx_cq_init(struct cx_hca *hca);
void cx_cq_post(struct cx_cq *cq, struct simfab_qp *qp, struct mlx5_cqe64 *cqe, u8 opcode,
		bool solicited);
void cx_cq_post_error(struct cx_cq *cq, struct simfab_qp *qp, struct mlx5_cqe64 *cqe, u8 opcode,
		      enum ib_wc_status status);
bool cx_cq_poll(struct cx_hca *hca);
cx_handler cx_create_cq, cx_modify_cq;

/* eq.c */
struct cx_eq *cx_eq_for(struct cx_hca *hca, u8 type);
void cx_eq_post(struct cx_eq *eq, struct mlx5_eqe *eqe);
void cx_event(struct cx_hca *hca, struct mlx5_eqe *eqe);
void cx_queue_event(struct cx_object *queue, u8 type);
cx_handler cx_create_eq;

/* files.c */
extern const struct simfab_file cx_files[];

/* hash.c */
u32 cx_hash(const struct cx_rss *rss, const struct simfab_frame *frame, struct mlx5_cqe64 *cqe);

/* memory.c */
void *cx_dma(struct cx_hca *hca, u64 address, u32 len);
bool cx_pages_take(struct cx_object *obj, struct cx_cmd *cmd, const __be64 *pages, u8 log_size,
		   u32 bytes);
void *cx_pages_at(const struct cx_object *obj, u32 offset);
void *cx_ring_entry(const struct cx_ring *ring, u16 index);
u16 cx_ring_waiting(const struct cx_ring *ring);
struct ib_sge cx_segment(const struct cx_ring *ring, const struct mlx5_wqe_data_seg *seg,
			 bool write);
cx_handler cx_create_mkey;

/* object.c */
void *cx_alloc(size_t size);
void cx_free(void *memory);
void cx_objects_init(struct cx_hca *hca);
void cx_objects_free(struct cx_hca *hca);
void *cx_object_new(struct cx_cmd *cmd, size_t size);
void cx_object_free(struct cx_object *obj);
void *cx_object_find(struct cx_hca *hca, enum cx_kind kind, u32 id);
void *cx_object_named(struct cx_cmd *cmd);
void *cx_object_use(struct cx_object *user, enum cx_kind kind, u32 id);
u8 cx_object_refuse(struct cx_object *obj);
cx_handler cx_create, cx_destroy, cx_teardown;

/* pci.c */
int cx_pci_create(struct cx_hca *hca);
void cx_pci_bind(struct cx_hca *hca);
void cx_pci_unbind(struct cx_hca *hca);
void cx_pci_destroy(struct cx_hca *hca);
bool cx_pci_interrupt(struct cx_hca *hca);

/* poll.c */
int cx_poll_init(void);
void cx_poll_exit(void);
void cx_poll_add(struct cx_hca *hca);
void cx_poll_remove(struct cx_hca *hca);

/* qp.c */
cx_handler cx_create_qp, cx_destroy_qp, cx_modify_qp, cx_query_qp, cx_attach, cx_detach;

/* receive.c */
const struct simfab_recv *cx_take_recv(struct simfab_qp *qp, const struct simfab_packet *pkt);
void cx_complete_recv(struct simfab_qp *qp, struct simfab_cqe *done,
		      const struct simfab_packet *pkt);
bool cx_flush_poll(struct cx_hca *hca);

/* send.c */
void cx_sender_init(struct cx_sender *sender, struct cx_object *owner, enum simfab_kind kind,
		    const struct simfab_queue_ops *ops);
void cx_sender_release(struct cx_sender *sender);
void cx_sender_reset(struct simfab_qp *qp);
struct simfab_send *cx_next_send(struct simfab_qp *qp);
void cx_complete_send(struct simfab_qp *qp, enum ib_wc_status status);
void cx_send_doorbell(struct cx_hca *hca);
u8 cx_rate(u8 code);

/* steering.c */
struct cx_rq *cx_steer(struct cx_qp *qp, const struct simfab_packet *pkt, struct mlx5_cqe64 *cqe);
cx_handler cx_create_tir, cx_modify_tir, cx_create_rqt, cx_modify_rqt, cx_create_table,
	   cx_modify_table, cx_destroy_table, cx_create_group, cx_destroy_group, cx_set_rule,
	   cx_delete_rule, cx_set_root;

/* vport.c */
void cx_port_event(struct simfab_adapter *adapter, enum ib_event_type event);
cx_handler cx_query_vport, cx_modify_vport, cx_query_gid, cx_query_pkey, cx_query_nic_vport,
	   cx_access_register, cx_mad_ifc;

/* wq.c */
cx_handler cx_create_sq, cx_create_rq, cx_create_rmp, cx_create_tis, cx_modify_sq, cx_query_sq,
	   cx_modify_rq, cx_modify_rmp;

#endif
