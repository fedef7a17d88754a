// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the link where we are (RFC 4391 section 9.4).
 *
 * Our QPN changes with the driver and our LID with the SM, and peers get no event for
 * either. So an IP address is announced when it is added and when the carrier comes. An
 * announcement would take the traffic of any other host that has the address, so probes
 * go first, and another host's claim ends the matter (RFC 5227). The RFC's delays are
 * shortened, since the stack already uses the address and peers should find it within 5 s.
 *
 * Any broadcast also shows our LID to the peers that run this driver. An interface with no
 * IPv4 address to probe for, such as a bond's member, sends the *beacon* for that purpose:
 * a probe for 0.0.0.0, which nobody answers and which changes no neighbour entry.
 */
#include <linux/inet.h>
#include <net/ipv6.h>
#include <net/sch_generic.h>

#include "announce.h"
#include "address.h"
#include "log.h"
#include "params.h"
#include "priv.h"
#include "stats.h"

/* An interface takes this many steps at a time, so as not to overrun its peers' RX rings. */
#define IPOIB_ANNOUNCE_BURST	32
#define IPOIB_ANNOUNCE_PAUSE	(HZ / 50)
/* No event tells of the end of duplicate address detection, so we poll. */
#define IPOIB_TENTATIVE_POLL	(HZ / 10)

/* The delay before each step is random, so that hosts which start together drift apart. */
static const struct {
	unsigned int least_ms;
	unsigned int most_ms;
} ipoib_announce_delays[IPOIB_NR_ANNOUNCE_STEPS] = {
	[IPOIB_FIRST_PROBE]		= {  100, 1000 },
	[IPOIB_LAST_PROBE]		= {  500,  700 },
	[IPOIB_FIRST_ANNOUNCEMENT]	= {  800, 1000 },
	[IPOIB_LAST_ANNOUNCEMENT]	= { 1000, 1500 },
};

static const struct in6_addr ipoib_beacon = { .s6_addr = { [10] = 0xff, 0xff } };

/**
 * struct ipoib_announce_entry - an address that has steps left
 * @ip: the address
 * @due: jiffies before which its next step is not taken
 * @table_node: its place in the table
 * @queue_node: its place in the queue of its next step
 */
struct ipoib_announce_entry {
	struct in6_addr ip;
	unsigned long due;
	struct hlist_node table_node;
	struct list_head queue_node;
};

/* Each spell of listening has its own handlers, so nobody need wait for a grace period. */
struct ipoib_announce_listener {
	struct packet_type arp;
	struct packet_type ipv6;
	struct rcu_head rcu;
};

static struct ipoib_announce *ipoib_announce(struct ipoib_iface *iface)
{
	return &ipoib_priv(iface)->announce;
}

static struct ipoib_announce_entry *ipoib_announce_find(struct ipoib_announce *announce,
							const struct in6_addr *ip)
{
	struct ipoib_announce_entry *entry;

	lockdep_assert_held(&announce->lock);

	hash_for_each_possible(announce->table, entry, table_node, ipv6_addr_hash(ip))
		if (ipv6_addr_equal(&entry->ip, ip))
			return entry;
	return NULL;
}

static struct ipoib_announce_entry *ipoib_announce_add(struct ipoib_announce *announce,
						       const struct in6_addr *ip)
{
	struct ipoib_announce_entry *entry = kmalloc(sizeof(*entry), GFP_ATOMIC | __GFP_NOWARN);

	if (!entry)
		return NULL;
	entry->ip = *ip;
	INIT_LIST_HEAD(&entry->queue_node);
	hash_add(announce->table, &entry->table_node, ipv6_addr_hash(ip));
	return entry;
}

static void ipoib_announce_remove(struct ipoib_announce_entry *entry)
{
	hash_del(&entry->table_node);
	list_del(&entry->queue_node);
	kfree(entry);
}

static void ipoib_announce_enqueue(struct ipoib_announce *announce,
				   struct ipoib_announce_entry *entry,
				   enum ipoib_announce_step step)
{
	unsigned int least = ipoib_announce_delays[step].least_ms;
	unsigned int most = ipoib_announce_delays[step].most_ms;

	lockdep_assert_held(&announce->lock);

	entry->due = jiffies + msecs_to_jiffies(least + get_random_u32_below(most - least));
	list_move_tail(&entry->queue_node, &announce->queues[step]);
}

/* Starts @ip from its first step. May be called from any context but hard IRQ. */
void ipoib_announce_address(struct net_device *netdev, const struct in6_addr *ip)
{
	struct ipoib_announce *announce = ipoib_announce(ipoib_iface(netdev));
	struct ipoib_announce_entry *entry = NULL;

	spin_lock_bh(&announce->lock);
	if (announce->started && READ_ONCE(ipoib_params.announce))
		entry = ipoib_announce_find(announce, ip) ?: ipoib_announce_add(announce, ip);
	if (entry) {
		ipoib_announce_enqueue(announce, entry, IPOIB_FIRST_PROBE);
		ipoib_task_schedule(&announce->task);
	}
	spin_unlock_bh(&announce->lock);
}

/* Returns true if @claim conflicts with an address that had steps left, and now has none. */
static bool ipoib_announce_yield(struct ipoib_iface *iface, const struct ipoib_claim *claim)
{
	struct ipoib_announce *announce = ipoib_announce(iface);
	struct net_device *netdev = iface->netdev;
	struct ipoib_announce_entry *entry;
	bool conflict;

	spin_lock_bh(&announce->lock);
	entry = ipoib_announce_find(announce, &claim->ip);
	/* The address may have moved away, and this host's other interfaces answer for it too. */
	conflict = entry && ipoib_address_state(netdev, &claim->ip) != IPOIB_ADDRESS_SILENT &&
		   !dev_getbyhwaddr_rcu(dev_net(netdev), ARPHRD_INFINIBAND,
					(const char *)&claim->owner);
	if (conflict)
		ipoib_announce_remove(entry);
	spin_unlock_bh(&announce->lock);
	return conflict;
}

static void ipoib_announce_report(struct ipoib_iface *iface, const struct ipoib_claim *claim)
{
	char ip[INET6_ADDRSTRLEN];

	ipoib_count(iface, address_conflicts);
	ipoib_rivals_add(iface, claim);
	if (!__ratelimit(&ipoib_announce(iface)->ratelimit))
		return;
	if (ipv6_addr_v4mapped(&claim->ip))
		snprintf(ip, sizeof(ip), "%pI4", &claim->ip.s6_addr32[3]);
	else
		snprintf(ip, sizeof(ip), "%pI6c", &claim->ip);
	netdev_warn(iface->netdev, "%s is also in use at %*phC; not announcing it\n", ip,
		    INFINIBAND_ALEN, &claim->owner);
	ipoib_log_dest(iface, &claim->owner, IPOIB_ERROR "also has our address %s", ip);
}

/* Runs under RCU. On a bond's member, @netdev is the bond. */
static int ipoib_announce_receive(struct sk_buff *skb, struct net_device *netdev,
				  struct packet_type *type, struct net_device *orig_netdev)
{
	struct ipoib_iface *iface = ipoib_iface(type->dev);
	struct ipoib_claim claim;

	if (ipoib_address_read_claim(skb, &claim) && ipoib_announce_yield(iface, &claim))
		ipoib_announce_report(iface, &claim);
	consume_skb(skb);
	return NET_RX_SUCCESS;
}

static void ipoib_announce_add_handler(struct ipoib_iface *iface, struct packet_type *type,
				       u16 protocol)
{
	type->type = htons(protocol);
	type->dev = iface->netdev;
	type->func = ipoib_announce_receive;
	dev_add_pack(type);
}

/* A second handler costs every IPv6 packet a clone, so we listen only while we must. */
static bool ipoib_announce_listen(struct ipoib_iface *iface)
{
	struct ipoib_announce *announce = ipoib_announce(iface);

	if (announce->listener)
		return true;
	announce->listener = kzalloc(sizeof(*announce->listener), GFP_KERNEL);
	if (!announce->listener)
		return false;
	/* After a long silence, the old value may seem to lie ahead. */
	announce->next_burst = jiffies;
	ipoib_announce_add_handler(iface, &announce->listener->arp, ETH_P_ARP);
	ipoib_announce_add_handler(iface, &announce->listener->ipv6, ETH_P_IPV6);
	return true;
}

static void ipoib_announce_unlisten(struct ipoib_announce *announce)
{
	struct ipoib_announce_listener *listener = announce->listener;

	if (!listener)
		return;
	announce->listener = NULL;
	__dev_remove_pack(&listener->arp);
	__dev_remove_pack(&listener->ipv6);
	kfree_rcu(listener, rcu);
}

/* Moves @entry on from @step, or frees it. Returns true if that step's packet is to be sent. */
static bool ipoib_announce_advance(struct ipoib_iface *iface, struct ipoib_announce_entry *entry,
				   enum ipoib_announce_step step)
{
	struct ipoib_announce *announce = ipoib_announce(iface);
	enum ipoib_announce_step last = IPOIB_LAST_ANNOUNCEMENT;
	enum ipoib_address_state state;

	if (!READ_ONCE(ipoib_params.announce)) {
		state = IPOIB_ADDRESS_SILENT;
	} else if (ipv6_addr_equal(&entry->ip, &ipoib_beacon)) {
		state = announce->lid_shown ? IPOIB_ADDRESS_SILENT : IPOIB_ADDRESS_IN_USE;
		last = IPOIB_LAST_PROBE;
	} else {
		state = ipoib_address_state(iface->netdev, &entry->ip);
		if (state == IPOIB_ADDRESS_IN_USE && ipv6_addr_v4mapped(&entry->ip))
			announce->lid_shown = true;
	}

	if (state == IPOIB_ADDRESS_TENTATIVE) {
		entry->due = jiffies + IPOIB_TENTATIVE_POLL;
		list_move_tail(&entry->queue_node, &announce->queues[IPOIB_FIRST_PROBE]);
	} else if (state == IPOIB_ADDRESS_IN_USE && step != last) {
		ipoib_announce_enqueue(announce, entry, step + 1);
	} else {
		ipoib_announce_remove(entry);
	}
	return state == IPOIB_ADDRESS_IN_USE;
}

/* Takes @step for the first address in its queue, or returns false if none is due. */
static bool ipoib_announce_step(struct ipoib_iface *iface, enum ipoib_announce_step step)
{
	struct ipoib_announce *announce = ipoib_announce(iface);
	struct ipoib_announce_entry *entry;
	bool due, send = false;
	struct in6_addr ip;

	rcu_read_lock();
	spin_lock_bh(&announce->lock);
	entry = list_first_entry_or_null(&announce->queues[step], struct ipoib_announce_entry,
					 queue_node);
	due = entry && time_after_eq(jiffies, entry->due);
	if (due) {
		ip = entry->ip;
		send = ipoib_announce_advance(iface, entry, step);
	}
	spin_unlock_bh(&announce->lock);

	if (send && step <= IPOIB_LAST_PROBE)
		ipoib_address_probe(iface->netdev, &ip);
	else if (send)
		ipoib_address_announce(iface->netdev, &ip);
	rcu_read_unlock();
	return due;
}

/* Earlier steps go first, so no address waits for the repetition of another's announcement. */
static void ipoib_announce_burst(struct ipoib_iface *iface)
{
	unsigned int left = IPOIB_ANNOUNCE_BURST;
	enum ipoib_announce_step step;

	for (step = 0; step < IPOIB_NR_ANNOUNCE_STEPS; step++)
		while (left && ipoib_announce_step(iface, step))
			left--;
	ipoib_announce(iface)->next_burst = jiffies + IPOIB_ANNOUNCE_PAUSE;
}

/* Finds when the next step is due, or returns false if none is left. */
static bool ipoib_announce_next(struct ipoib_announce *announce, unsigned long *when)
{
	struct ipoib_announce_entry *entry;
	enum ipoib_announce_step step;
	bool found = false;

	spin_lock_bh(&announce->lock);
	for (step = 0; step < IPOIB_NR_ANNOUNCE_STEPS; step++) {
		entry = list_first_entry_or_null(&announce->queues[step],
						 struct ipoib_announce_entry, queue_node);
		if (entry && (!found || time_before(entry->due, *when))) {
			*when = entry->due;
			found = true;
		}
	}
	spin_unlock_bh(&announce->lock);
	return found;
}

static void ipoib_announce_run(struct ipoib_task *task)
{
	struct ipoib_iface *iface = ipoib_task_iface(task);
	struct ipoib_announce *announce = ipoib_announce(iface);
	unsigned long when;

	if (!ipoib_announce_next(announce, &when)) {
		ipoib_announce_unlisten(announce);
		return;
	}
	/*
	 * A probe proves nothing if we cannot hear the answer, or if the stack drops it. The
	 * stack starts its queues some time after the carrier, when it can have rtnl.
	 */
	if (!ipoib_announce_listen(iface) || qdisc_tx_is_noop(iface->netdev)) {
		ipoib_task_schedule_soon(task);
		return;
	}
	if (ipoib_task_wait_until(task, when) || ipoib_task_wait_until(task, announce->next_burst))
		return;
	ipoib_announce_burst(iface);
	ipoib_task_schedule(task);
}

/* The carrier has just come. */
void ipoib_announce_start(struct ipoib_iface *iface)
{
	struct ipoib_announce *announce = ipoib_announce(iface);

	ipoib_assert_worker(iface);

	announce->lid_shown = false;
	/* An address that the walk below misses has yet to reach its notifier. */
	spin_lock_bh(&announce->lock);
	announce->started = true;
	spin_unlock_bh(&announce->lock);

	rcu_read_lock();
	ipoib_address_for_each(iface->netdev, ipoib_announce_address);
	rcu_read_unlock();
	/* The beacon is last in the queue, where any IPv4 probe makes it needless. */
	ipoib_announce_address(iface->netdev, &ipoib_beacon);
}

/*
 * The carrier is going. Nothing is sent after this, and no handler runs after the caller's
 * grace period. The stack closes an interface before it unregisters it or moves it to
 * another namespace, so neither happens under the task or a handler.
 */
void ipoib_announce_stop(struct ipoib_iface *iface)
{
	struct ipoib_announce *announce = ipoib_announce(iface);
	struct ipoib_announce_entry *entry;
	struct hlist_node *next;
	unsigned int bucket;

	ipoib_assert_worker(iface);

	spin_lock_bh(&announce->lock);
	announce->started = false;
	hash_for_each_safe(announce->table, bucket, next, entry, table_node)
		ipoib_announce_remove(entry);
	spin_unlock_bh(&announce->lock);
	ipoib_announce_unlisten(announce);
}

void ipoib_announce_init(struct ipoib_iface *iface)
{
	struct ipoib_announce *announce = ipoib_announce(iface);
	enum ipoib_announce_step step;

	spin_lock_init(&announce->lock);
	hash_init(announce->table);
	for (step = 0; step < IPOIB_NR_ANNOUNCE_STEPS; step++)
		INIT_LIST_HEAD(&announce->queues[step]);
	ratelimit_default_init(&announce->ratelimit);
	ipoib_task_init(&announce->task, &iface->worker, ipoib_announce_run);
}

void ipoib_announce_destroy(struct ipoib_iface *iface)
{
	ipoib_task_stop(&ipoib_announce(iface)->task);
}
