/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. All but ipoib_drop fire through ipoib_log(). */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM IPOIB_NAME

#if !defined(IPOIB_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IPOIB_TRACE_H

#include <linux/netdevice.h>
#include <linux/tracepoint.h>

#include "log.h"
#include "stats.h"

DECLARE_EVENT_CLASS(ipoib_log,
	TP_PROTO(const struct net_device *netdev, const char *text),
	TP_ARGS(netdev, text),
	TP_STRUCT__entry(
		__array(char, dev, IFNAMSIZ)
		__array(char, text, IPOIB_LOG_TEXT_SIZE)
	),
	TP_fast_assign(
		strscpy_pad(__entry->dev, netdev->name, IFNAMSIZ);
		strscpy_pad(__entry->text, text, IPOIB_LOG_TEXT_SIZE);
	),
	TP_printk("%s: %s", __entry->dev, __entry->text)
);

#define IPOIB_NOTE_EVENT(name)							\
	DEFINE_EVENT(ipoib_log, name,						\
		TP_PROTO(const struct net_device *netdev, const char *text),	\
		TP_ARGS(netdev, text))

IPOIB_NOTE_EVENT(ipoib_link);
IPOIB_NOTE_EVENT(ipoib_group);
IPOIB_NOTE_EVENT(ipoib_peer);
IPOIB_NOTE_EVENT(ipoib_conn);
IPOIB_NOTE_EVENT(ipoib_cm_message);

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
