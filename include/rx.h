/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_RX_H
#define IPOIB_RX_H

#include "rxring.h"

/**
 * struct ipoib_rx_info - what the transport knows of a received frame
 * @len: from its IPoIB header on
 * @mtu: the most IP bytes that the sender was entitled to send
 * @pkt_type: PACKET_*
 * @csum_ok: the adapter vouches for the checksum
 * @exts: IPOIB_FEATURE_* of the connection
 */
struct ipoib_rx_info {
	unsigned int len;
	unsigned int mtu;
	u8 pkt_type;
	bool csum_ok;
	u8 exts;
};

int ipoib_rx_module_init(void);
void ipoib_rx_module_exit(void);
unsigned int ipoib_rx_deliver(struct ipoib_rx_buf *buf, const struct ipoib_rx_info *info);

#endif
