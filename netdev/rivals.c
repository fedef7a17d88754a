// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs table "rivals": hosts that have claimed one of our IP addresses, or asked everyone
 * whether they may take it. An address also moves on purpose, so an entry is only a suspicion.
 * The driver sends nothing for it, and a health check asks that host whether it has the address.
 */
#include <linux/inetdevice.h>
#include <linux/seq_file.h>
#include <net/ipv6.h>

#include "rivals.h"
#include "log.h"
#include "neigh.h"
#include "netdev.h"
#include "priv.h"

#define IPOIB_RIVAL_LIFETIME (24 * 3600ULL * HZ)

/* May be called from any context but hard IRQ. */
void ipoib_rivals_add(struct ipoib_iface *iface, const struct ipoib_claim *claim)
{
	struct ipoib_rivals *rivals = &ipoib_priv(iface)->rivals;
	struct ipoib_rival *rival, *end = rivals->entries + IPOIB_MAX_RIVALS;

	spin_lock_bh(&rivals->lock);
	for (rival = rivals->entries; rival < end; rival++)
		if (!memcmp(&rival->claim, claim, sizeof(*claim)))
			break;
	if (rival == end)
		rival = &rivals->entries[rivals->count++ % IPOIB_MAX_RIVALS];
	*rival = (struct ipoib_rival) { *claim, get_jiffies_64() };
	spin_unlock_bh(&rivals->lock);
}

/* A probe names the address as its target. One that is sent to us alone is a health check's. */
static bool ipoib_rivals_read_arp(const struct sk_buff *skb, struct ipoib_claim *claim)
{
	struct ipoib_answer frame;
	__be32 ip;

	if (skb_copy_bits(skb, 0, &frame.arp,
			  offsetofend(struct ipoib_answer, target_ip) - sizeof(frame.encap)) ||
	    frame.arp.header.ar_hln != INFINIBAND_ALEN ||
	    frame.arp.header.ar_pro != htons(ETH_P_IP))
		return false;
	ip = frame.arp.sender_ip;
	if (!ip && skb->pkt_type != PACKET_HOST)
		ip = frame.target_ip;
	ipv6_addr_set_v4mapped(ip, &claim->ip);
	claim->owner = frame.arp.sender;
	/* This looks in a hash table, and spares nearly every packet a walk of our addresses. */
	return ip && __ip_dev_find(dev_net(skb->dev), ip, false);
}

/* Runs under RCU, for ARP on any interface. One handler for each would cost every packet time. */
static int ipoib_rivals_receive(struct sk_buff *skb, struct net_device *netdev,
				struct packet_type *type, struct net_device *member)
{
	struct ipoib_claim claim;

	if (ipoib_netdev_is_ours(member) && ipoib_rivals_read_arp(skb, &claim) &&
	    ipoib_address_state(netdev, &claim.ip) == IPOIB_ADDRESS_IN_USE &&
	    !dev_getbyhwaddr_rcu(dev_net(netdev), ARPHRD_INFINIBAND, (const char *)&claim.owner))
		ipoib_rivals_add(ipoib_iface(member), &claim);
	consume_skb(skb);
	return NET_RX_SUCCESS;
}

static struct packet_type ipoib_rivals_arp __read_mostly = {
	.type	= cpu_to_be16(ETH_P_ARP),
	.func	= ipoib_rivals_receive,
};

void ipoib_rivals_show(struct ipoib_iface *iface, struct seq_file *file)
{
	struct ipoib_rivals *rivals = &ipoib_priv(iface)->rivals;
	const struct ipoib_rival *rival;
	unsigned int i;
	u64 age;

	seq_puts(file, "ip flags qpn gid idle_ms\n");
	spin_lock_bh(&rivals->lock);
	for (i = 0; i < min_t(unsigned int, rivals->count, IPOIB_MAX_RIVALS); i++) {
		rival = &rivals->entries[i];
		age = get_jiffies_64() - rival->heard;
		if (age >= IPOIB_RIVAL_LIFETIME)
			continue;
		ipoib_seq_put_ip(file, &rival->claim.ip);
		seq_printf(file, " 0x%02x 0x%06x %pI6c %u\n", rival->claim.owner.flags,
			   ipoib_addr_qpn(&rival->claim.owner), rival->claim.owner.gid,
			   jiffies_to_msecs(age));
	}
	spin_unlock_bh(&rivals->lock);
}

int ipoib_rivals_create(struct ipoib_iface *iface)
{
	spin_lock_init(&ipoib_priv(iface)->rivals.lock);
	return 0;
}

void ipoib_rivals_module_init(void)
{
	dev_add_pack(&ipoib_rivals_arp);
}

void ipoib_rivals_module_exit(void)
{
	dev_remove_pack(&ipoib_rivals_arp);
}
