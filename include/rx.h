/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIB_RX_H
#define IPOIB_RX_H

#include "rxring.h"

/**
 * struct ipoib_arrival - what the transport knows of a received frame
 * @len: from its IPoIB header on
 * @mtu: the most IP bytes that the sender was entitled to send
 * @pkt_type: PACKET_*
 * @csum_ok: the adapter vouches for the checksum
 * @features: IPOIB_FEATURE_* of the connection
 */
struct ipoib_arrival {
	unsigned int len;
	unsigned int mtu;
	u8 pkt_type;
	bool csum_ok;
	u8 features;
};

int ipoib_rx_module_init(void);
void ipoib_rx_module_exit(void);
unsigned int ipoib_rx_deliver(struct ipoib_rx_buf *buf, const struct ipoib_arrival *arrival);

#endif
