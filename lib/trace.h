/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. Each prints one line of text, and has further fields to filter on. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM IPOIB_NAME

#if !defined(IPOIB_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IPOIB_TRACE_H

#include <linux/tracepoint.h>

#include "log.h"
#include "stats.h"

#define IPOIB_LOG_TEXT_SIZE	152
#define IPOIB_TRACE_GID_SIZE	48
#define IPOIB_TRACE_STATE_SIZE	16

TRACE_EVENT(ipoib_link,
	TP_PROTO(const struct ipoib_iface *iface, const char *text),
	TP_ARGS(iface, text),
	TP_STRUCT__entry(
		__array(char, dev, IFNAMSIZ)
		__array(char, text, IPOIB_LOG_TEXT_SIZE)
		__field(u32, lid)
		__field(u16, pkey)
		__field(bool, carrier)
	),
	TP_fast_assign(
		strscpy_pad(__entry->dev, iface->netdev->name, IFNAMSIZ);
		strscpy_pad(__entry->text, text, IPOIB_LOG_TEXT_SIZE);
		__entry->lid = READ_ONCE(iface->link.lid);
		__entry->pkey = READ_ONCE(iface->link.pkey);
		__entry->carrier = READ_ONCE(iface->link.ready);
	),
	TP_printk("%s: %s", __entry->dev, __entry->text)
);

DECLARE_EVENT_CLASS(ipoib_dest_class,
	TP_PROTO(const struct net_device *netdev, const char *text, const struct ipoib_addr *addr),
	TP_ARGS(netdev, text, addr),
	TP_STRUCT__entry(
		__array(char, dev, IFNAMSIZ)
		__array(char, text, IPOIB_LOG_TEXT_SIZE)
		__array(char, gid, IPOIB_TRACE_GID_SIZE)
		__field(u32, qpn)
	),
	TP_fast_assign(
		strscpy_pad(__entry->dev, netdev->name, IFNAMSIZ);
		strscpy_pad(__entry->text, text, IPOIB_LOG_TEXT_SIZE);
		memset(__entry->gid, 0, IPOIB_TRACE_GID_SIZE);
		snprintf(__entry->gid, IPOIB_TRACE_GID_SIZE, "%pI6c", addr->gid);
		__entry->qpn = ipoib_addr_qpn(addr);
	),
	TP_printk("%s: %s", __entry->dev, __entry->text)
);

DEFINE_EVENT(ipoib_dest_class, ipoib_group,
	TP_PROTO(const struct net_device *netdev, const char *text, const struct ipoib_addr *addr),
	TP_ARGS(netdev, text, addr)
);

DEFINE_EVENT(ipoib_dest_class, ipoib_peer,
	TP_PROTO(const struct net_device *netdev, const char *text, const struct ipoib_addr *addr),
	TP_ARGS(netdev, text, addr)
);

DECLARE_EVENT_CLASS(ipoib_conn_class,
	TP_PROTO(const struct net_device *netdev, const char *text,
		 const struct ipoib_conn_info *conn),
	TP_ARGS(netdev, text, conn),
	TP_STRUCT__entry(
		__array(char, dev, IFNAMSIZ)
		__array(char, text, IPOIB_LOG_TEXT_SIZE)
		__array(char, gid, IPOIB_TRACE_GID_SIZE)
		__field(u32, qpn)
		__field(u32, local_qpn)
		__array(char, state, IPOIB_TRACE_STATE_SIZE)
	),
	TP_fast_assign(
		strscpy_pad(__entry->dev, netdev->name, IFNAMSIZ);
		strscpy_pad(__entry->text, text, IPOIB_LOG_TEXT_SIZE);
		memset(__entry->gid, 0, IPOIB_TRACE_GID_SIZE);
		if (conn->remote)
			snprintf(__entry->gid, IPOIB_TRACE_GID_SIZE, "%pI6c", conn->remote->gid);
		__entry->qpn = conn->remote ? ipoib_addr_qpn(conn->remote) : 0;
		__entry->local_qpn = conn->local_qpn;
		strscpy_pad(__entry->state, conn->state ?: "", IPOIB_TRACE_STATE_SIZE);
	),
	TP_printk("%s: %s", __entry->dev, __entry->text)
);

DEFINE_EVENT(ipoib_conn_class, ipoib_conn,
	TP_PROTO(const struct net_device *netdev, const char *text,
		 const struct ipoib_conn_info *conn),
	TP_ARGS(netdev, text, conn)
);

DEFINE_EVENT(ipoib_conn_class, ipoib_cm_message,
	TP_PROTO(const struct net_device *netdev, const char *text,
		 const struct ipoib_conn_info *conn),
	TP_ARGS(netdev, text, conn)
);

TRACE_EVENT(ipoib_drop,
	TP_PROTO(const struct net_device *netdev, enum ipoib_counter reason),
	TP_ARGS(netdev, reason),
	TP_STRUCT__entry(
		__array(char, dev, IFNAMSIZ)
		__array(char, reason, ETH_GSTRING_LEN)
	),
	TP_fast_assign(
		strscpy_pad(__entry->dev, netdev->name, IFNAMSIZ);
		strscpy_pad(__entry->reason, ipoib_counter_names[reason], ETH_GSTRING_LEN);
	),
	TP_printk("%s: %s", __entry->dev, __entry->reason)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
