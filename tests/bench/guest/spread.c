// SPDX-License-Identifier: GPL-2.0
/*
 * usage: spread PEERS COUNT
 *
 * Measure COUNT datagrams of 64 bytes, sent in turn to the first PEERS addresses
 * of 10.1/16.
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../modules/fabric/marker.h"

#define FIRST_ADDRESS	0x0a010000
#define DISCARD_PORT	9
/* For the last packets to leave. */
#define DRAIN_US	1000

int main(int argc, char **argv)
{
	struct sockaddr_in to = { AF_INET, htons(DISCARD_PORT) };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	char payload[64] = {};
	long peers, count;

	if (argc != 3)
		errx(2, "usage: spread PEERS COUNT");
	peers = atol(argv[1]);
	count = atol(argv[2]);

	emit_marker(MARKER_START);
	for (long i = 0; i < count; i++) {
		to.sin_addr.s_addr = htonl(FIRST_ADDRESS + i % peers);
		if (sendto(fd, payload, sizeof(payload), 0, (struct sockaddr *)&to, sizeof(to)) < 0)
			err(1, "sendto");
	}
	usleep(DRAIN_US);
	emit_marker(MARKER_STOP);
	return 0;
}
