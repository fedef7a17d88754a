// SPDX-License-Identifier: GPL-2.0
/*
 * usage: load KIND COUNT FROM_NAMESPACE TO_NAMESPACE ADDRESS [COUNTER_FILE...]
 *
 * Send COUNT writes of one kind, after half as many to warm up, and print the
 * bytes sent and received. The measurement starts and stops with nothing in
 * flight, and the counter files are cleared as it starts.
 *
 * The receiver has real-time priority. It stands for a host with a CPU of its
 * own, which reads as soon as there is data, whatever the sender is doing.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../fabric/marker.h"

#define PORT		"5201"
#define MIB		(1 << 20)
#define UDP_BUFFER	(8 * MIB)
/* After this much silence, the datagrams that are missing count as lost. */
#define SILENCE_US	100000

static const struct kind {
	const char *name;
	int type;
	int size;	/* of a write */
	int segment;	/* UDP GSO and GRO */
	bool echo;
} kinds[] = {
	{ "tcp", SOCK_STREAM, MIB },
	{ "udp", SOCK_DGRAM, 64 },
	{ "gso", SOCK_DGRAM, 32 * 1400, .segment = 1400 },
	{ "echo", SOCK_STREAM, 64, .echo = true },
	{}
};

static const struct kind *kind;
static char buffer[MIB];

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void set_option(int fd, int level, int name, int value)
{
	must(setsockopt(fd, level, name, &value, sizeof(value)), "setsockopt");
}

static int socket_in(const char *namespace, int family)
{
	must(setns(must(open(namespace, O_RDONLY), namespace), CLONE_NEWNET), "setns");
	return must(socket(family, kind->type, 0), "socket");
}

static void tune(int sender, int receiver)
{
	struct timeval silence = { .tv_usec = SILENCE_US };

	if (kind->echo) {
		set_option(sender, SOL_TCP, TCP_NODELAY, 1);
		set_option(receiver, SOL_TCP, TCP_NODELAY, 1);
	}
	if (kind->segment) {
		set_option(sender, SOL_UDP, UDP_SEGMENT, kind->segment);
		set_option(receiver, SOL_UDP, UDP_GRO, 1);
	}
	if (kind->type == SOCK_DGRAM) {
		set_option(receiver, SOL_SOCKET, SO_RCVBUFFORCE, UDP_BUFFER);
		must(setsockopt(receiver, SOL_SOCKET, SO_RCVTIMEO, &silence, sizeof(silence)),
		     "setsockopt");
	}
}

static void open_sockets(const char *from, const char *to, const char *address,
			 int *sender, int *receiver)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = kind->type }, *at;

	if (getaddrinfo(address, PORT, &hints, &at))
		errx(1, "bad address: %s", address);
	*sender = socket_in(from, at->ai_family);
	*receiver = socket_in(to, at->ai_family);
	set_option(*receiver, SOL_SOCKET, SO_REUSEADDR, 1);
	must(bind(*receiver, at->ai_addr, at->ai_addrlen), "bind");
	if (kind->type == SOCK_STREAM)
		must(listen(*receiver, 1), "listen");
	must(connect(*sender, at->ai_addr, at->ai_addrlen), "connect");
	if (kind->type == SOCK_STREAM)
		*receiver = must(accept(*receiver, NULL, NULL), "accept");
	tune(*sender, *receiver);
}

static void send_one(int fd)
{
	if (must(send(fd, buffer, kind->size, 0), "send") != kind->size)
		errx(1, "short write");
}

/* Make as many writes as each order asks for, until there are no more orders. */
static void run_sender(int fd, int orders)
{
	long count;

	while (read(orders, &count, sizeof(count)) == sizeof(count)) {
		while (count--) {
			send_one(fd);
			if (kind->echo)
				must(recv(fd, buffer, kind->size, MSG_WAITALL), "recv");
		}
	}
}

/* Order @count writes, and return the number of bytes that arrive. */
static long receive(int fd, int orders, long count)
{
	long bytes = 0;

	must(write(orders, &count, sizeof(count)), "write");
	while (bytes < count * kind->size) {
		long got = recv(fd, buffer, sizeof(buffer), 0);

		if (!got || (got < 0 && errno == EAGAIN))
			break;
		bytes += must(got, "recv");
		if (kind->echo)
			send_one(fd);
	}
	return bytes;
}

static void clear_counters(char **files)
{
	for (; *files; files++)
		must(write(must(open(*files, O_WRONLY), *files), "0", 1), *files);
}

int main(int argc, char **argv)
{
	struct sched_param priority = { .sched_priority = 1 };
	int sender, receiver, orders[2], status;
	long count, bytes;

	if (argc < 6)
		errx(2, "usage: load KIND COUNT FROM_NAMESPACE TO_NAMESPACE ADDRESS [FILE...]");
	for (kind = kinds; kind->name && strcmp(kind->name, argv[1]); kind++)
		;
	count = atol(argv[2]);
	if (!kind->name || count <= 0)
		errx(2, "bad kind or count");

	open_sockets(argv[3], argv[4], argv[5], &sender, &receiver);
	must(pipe(orders), "pipe");
	status = must(fork(), "fork");
	/* After the fork, so that no page is still shared when the count starts. */
	memset(buffer, 0x5a, sizeof(buffer));
	if (!status) {
		close(orders[1]);
		run_sender(sender, orders[0]);
		return 0;
	}
	close(sender);
	must(sched_setscheduler(0, SCHED_FIFO, &priority), "sched_setscheduler");

	receive(receiver, orders[1], count / 2);
	clear_counters(argv + 6);
	emit_marker(MARKER_START);
	bytes = receive(receiver, orders[1], count);
	emit_marker(MARKER_STOP);

	close(orders[1]);
	must(wait(&status), "wait");
	printf("%ld %ld\n", count * kind->size, bytes);
	return status || !bytes;
}
