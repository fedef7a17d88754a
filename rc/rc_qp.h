/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of rc/ needs of rc.c: the life of a connection's QP. */
#ifndef IPOIB_RC_QP_H
#define IPOIB_RC_QP_H

#include "rc.h"

void ipoib_rc_init(struct ipoib_rc *rc, struct ipoib_task *task);
int ipoib_rc_create(struct ipoib_rc *rc, bool sends, bool receives);
void ipoib_rc_destroy(struct ipoib_rc *rc);
void ipoib_rc_narrow_window(struct ipoib_rc *rc);
int ipoib_rc_post_receives(struct ipoib_rc *rc);
bool ipoib_rc_rxring_is_oversized(const struct ipoib_rc *rc, unsigned long idle);
void ipoib_rc_add_totals(const struct ipoib_rc *rc, struct ipoib_conn_totals *totals);
void ipoib_rc_take_flows(struct ipoib_rc *rc, unsigned long *active_flows);

#endif
