/* SPDX-License-Identifier: GPL-2.0 */
/* Events of the control path. They may be logged from any context but hard IRQ. */
#ifndef IPOIB_LOG_H
#define IPOIB_LOG_H

#include "iface.h"

/* A format that starts with this is that of an error, which no routine event pushes out. */
#define IPOIB_ERROR "!"

struct in6_addr;
struct seq_file;

/**
 * struct ipoib_conn_info - how an event names its connection
 * @remote: the link address at the other end, or NULL if the text names the QP instead
 * @local_qpn: the number of our RC QP, or 0 before that exists
 * @state: the name of the connection's state, or NULL with no @remote
 */
struct ipoib_conn_info {
	const struct ipoib_addr *remote;
	u32 local_qpn;
	const char *state;
};

int ipoib_history_create(struct ipoib_iface *iface);
void ipoib_history_show(struct ipoib_iface *iface, struct seq_file *file, bool numbered);
void ipoib_seq_put_ip(struct seq_file *file, const struct in6_addr *ip);

__printf(2, 3) void ipoib_log_link(struct ipoib_iface *iface, const char *fmt, ...);
__printf(3, 4) void ipoib_log_dest(struct ipoib_iface *iface, const struct ipoib_addr *addr,
				   const char *fmt, ...);
__printf(3, 4) void ipoib_log_conn(struct ipoib_iface *iface, struct ipoib_conn_info conn,
				   const char *fmt, ...);
__printf(3, 4) void ipoib_log_cm_message(struct ipoib_iface *iface, struct ipoib_conn_info conn,
					 const char *fmt, ...);

#endif
