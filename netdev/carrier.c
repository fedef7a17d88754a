// SPDX-License-Identifier: GPL-2.0
/*
 * The reason why a link has no carrier: the first thing that stands in its way.
 *
 * Programs match the phrase before the colon, so those phrases never change.
 * A reason stands through retries until one of them ends differently.
 */
#include "carrier.h"
#include "log.h"
#include "mcast.h"
#include "priv.h"

#define IPOIB_IFACE_DOWN	"interface down"
#define IPOIB_JOINING		"joining"

static __printf(2, 3) void ipoib_carrier_set(struct ipoib_iface *iface, const char *fmt, ...)
{
	struct ipoib_carrier *carrier = &ipoib_priv(iface)->carrier;
	char reason[IPOIB_REASON_SIZE];
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);
	if (!strcmp(reason, carrier->reason))
		return;

	spin_lock(&carrier->lock);
	strscpy(carrier->reason, reason, sizeof(carrier->reason));
	spin_unlock(&carrier->lock);
	netdev_info(iface->netdev, "carrier: %s\n", reason);
	if (iface->link.ready || !strcmp(reason, IPOIB_IFACE_DOWN) ||
	    !strcmp(reason, IPOIB_JOINING))
		ipoib_log_link(iface, "%s", reason);
	else
		ipoib_log_link(iface, IPOIB_ERROR "%s", reason);
}

/* Returns the best rate that a port of @mbps can join. The core's figures are up to 7% higher. */
static enum ib_rate ipoib_rate_within(unsigned int mbps)
{
	enum ib_rate best = IB_RATE_2_5_GBPS, rate;

	for (rate = best; ib_rate_to_mbps(rate) > 0; rate++)
		if (ib_rate_to_mbps(rate) > ib_rate_to_mbps(best) &&
		    ib_rate_to_mbps(rate) <= mbps * 107 / 100)
			best = rate;
	return best;
}

/* Returns true if the group's MTU or rate explains the refusal. */
static bool ipoib_carrier_compare(struct ipoib_iface *iface, const struct ib_port_attr *port,
				  const struct ib_sa_mcmember_rec *group)
{
	enum ib_rate rate = ipoib_rate_within(ipoib_port_mbps(port));
	bool slow = ib_rate_to_mbps(group->rate) > ib_rate_to_mbps(rate);
	int group_mtu = ib_mtu_enum_to_int(group->mtu);
	int port_mtu = ib_mtu_enum_to_int(port->active_mtu);

	if (group_mtu > port_mtu && slow)
		ipoib_carrier_set(iface,
				  "join refused: the group needs MTU %d and %d Mb/s, this port has %d and %u; set mtu=%d,rate=%d in OpenSM's partitions.conf",
				  group_mtu, ib_rate_to_mbps(group->rate), port_mtu,
				  ipoib_port_mbps(port), port->active_mtu, rate);
	else if (group_mtu > port_mtu)
		ipoib_carrier_set(iface,
				  "join refused: the group needs MTU %d, this port has %d; set mtu=%d in OpenSM's partitions.conf",
				  group_mtu, port_mtu, port->active_mtu);
	else if (slow)
		ipoib_carrier_set(iface,
				  "join refused: the group needs %d Mb/s, this port has %u; set rate=%d in OpenSM's partitions.conf",
				  ib_rate_to_mbps(group->rate), ipoib_port_mbps(port), rate);
	else
		ipoib_carrier_set(iface,
				  "join refused: this port has the group's MTU and rate; see the subnet manager's log");
	return group_mtu > port_mtu || slow;
}

static void ipoib_carrier_end_query(struct ipoib_carrier *carrier)
{
	ipoib_mcmember_destroy(carrier->bcast_query);
	carrier->bcast_query = NULL;
}

/* Asks once for each refusal, so the joins' back-off paces the queries too. */
static int ipoib_carrier_query_group(struct ipoib_iface *iface, struct ib_sa_mcmember_rec *group)
{
	struct ipoib_carrier *carrier = &ipoib_priv(iface)->carrier;
	unsigned int failures = ipoib_mcast_broadcast(iface)->failures;
	struct ipoib_mcmember *bcast_query;
	int err;

	if (carrier->bcast_query) {
		err = ipoib_mcmember_result(carrier->bcast_query, group);
		if (err != -EINPROGRESS)
			ipoib_carrier_end_query(carrier);
		return err;
	}
	if (carrier->queried == failures)
		return -EINPROGRESS;
	carrier->queried = failures;
	bcast_query = ipoib_mcmember_read_group(&iface->link_task, iface->link.broadcast.gid);
	if (IS_ERR(bcast_query))
		return PTR_ERR(bcast_query);
	carrier->bcast_query = bcast_query;
	return -EINPROGRESS;
}

static void ipoib_carrier_explain_no_group(struct ipoib_iface *iface)
{
	const struct ipoib_link_attr *link = &iface->link;
	struct ipoib_addr usual;

	ipoib_addr_broadcast(&usual, link->pkey);
	if (ipoib_addr_cmp(&link->broadcast, &usual))
		ipoib_carrier_set(iface,
				  "no broadcast group: the SA has no %pI6c, of scope %u; check this interface's broadcast address",
				  link->broadcast.gid, ipoib_addr_scope(&link->broadcast));
	else
		ipoib_carrier_set(iface,
				  "no broadcast group: add the ipoib flag to partition 0x%04x in OpenSM's partitions.conf, or set the broadcast address for a wider scope",
				  link->pkey & ~IPOIB_PKEY_FULL);
}

static void ipoib_carrier_explain_refusal(struct ipoib_iface *iface,
					  const struct ib_port_attr *port)
{
	struct ib_sa_mcmember_rec group;
	int err = ipoib_carrier_query_group(iface, &group);
	bool futile = err == -ENOENT || err == -ECONNREFUSED;

	if (err == -EINPROGRESS)
		return;
	if (!err)
		futile = ipoib_carrier_compare(iface, port, &group);
	else if (err == -ENOENT)
		ipoib_carrier_explain_no_group(iface);
	else if (err == -ECONNREFUSED)
		ipoib_carrier_set(iface, "no subnet manager: none runs at LID %u", port->sm_lid);
	else
		ipoib_carrier_set(iface,
				  "join refused: the group cannot be read (%pe); this port has MTU %d and %u Mb/s",
				  ERR_PTR(err), ib_mtu_enum_to_int(port->active_mtu),
				  ipoib_port_mbps(port));
	ipoib_mcast_set_futile(iface, futile);
}

/* Returns true if the query of the broadcast group is still of use. */
static bool ipoib_carrier_explain_join(struct ipoib_iface *iface, const struct ib_port_attr *port)
{
	int err = ipoib_mcast_broadcast(iface)->error;

	if (!err)
		ipoib_carrier_set(iface, IPOIB_JOINING);
	else if (err == -ETIMEDOUT || err == -EAGAIN)
		ipoib_carrier_set(iface, "no subnet manager: no answer from LID %u", port->sm_lid);
	else if (err == -EINVAL)
		ipoib_carrier_explain_refusal(iface, port);
	else
		ipoib_carrier_set(iface, "adapter error: cannot join: %pe", ERR_PTR(err));
	return err == -EINVAL;
}

static const char *ipoib_phys_state_hint(u8 state)
{
	switch (state) {
	case IB_PORT_PHYS_STATE_POLLING:
		return ": nothing answers on the cable";
	case IB_PORT_PHYS_STATE_DISABLED:
		return ": it is disabled";
	case IB_PORT_PHYS_STATE_PORT_CONFIGURATION_TRAINING:
		return ": it is training";
	default:
		return "";
	}
}

/* The link has read @state, or failed with @err. Neither matters if the interface is down. */
void ipoib_carrier_explain(struct ipoib_iface *iface, const struct ipoib_port_state *state, int err)
{
	struct ipoib_priv *priv = ipoib_priv(iface);
	bool port_down = priv->link.up && !err && state->attr.state < IB_PORT_INIT;
	const __be16 *guid = (const __be16 *)&priv->link.guid;

	ipoib_assert_worker(iface);

	WRITE_ONCE(priv->carrier.phys_state, port_down ? state->attr.phys_state : 0);
	if (!priv->link.up)
		ipoib_carrier_set(iface, IPOIB_IFACE_DOWN);
	else if (iface->link.ready)
		ipoib_carrier_set(iface, "up");
	else if (err)
		ipoib_carrier_set(iface, "adapter error: %pe", ERR_PTR(err));
	else if (port_down)
		ipoib_carrier_set(iface, "port down%s",
				  ipoib_phys_state_hint(state->attr.phys_state));
	else if (state->attr.state != IB_PORT_ACTIVE)
		ipoib_carrier_set(iface, "no subnet manager: the port has not been activated");
	else if (!state->has_pkey && state->pkey == IPOIB_PKEY_FULL)
		ipoib_carrier_set(iface,
				  "P_Key 0x8000 not on this port: no partition is assigned yet");
	else if (!state->has_pkey)
		ipoib_carrier_set(iface, "P_Key 0x%04x not on this port", state->pkey);
	else if (!state->has_gid)
		ipoib_carrier_set(iface, "GUID %04x:%04x:%04x:%04x not on this port",
				  ntohs(guid[0]), ntohs(guid[1]), ntohs(guid[2]), ntohs(guid[3]));
	else if (ipoib_carrier_explain_join(iface, &state->attr))
		return;
	ipoib_carrier_end_query(&priv->carrier);
}

ssize_t ipoib_carrier_show(struct ipoib_iface *iface, char *buf)
{
	struct ipoib_carrier *carrier = &ipoib_priv(iface)->carrier;
	ssize_t len;

	spin_lock(&carrier->lock);
	len = sysfs_emit(buf, "%s\n", carrier->reason);
	spin_unlock(&carrier->lock);
	return len;
}

void ipoib_carrier_init(struct ipoib_iface *iface)
{
	struct ipoib_carrier *carrier = &ipoib_priv(iface)->carrier;

	spin_lock_init(&carrier->lock);
	strscpy(carrier->reason, IPOIB_IFACE_DOWN, sizeof(carrier->reason));
}
