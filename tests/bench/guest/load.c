// SPDX-License-Identifier: GPL-2.0
/*
 * usage: load KIND COUNT FROM_NAMESPACE TO_NAMESPACE ADDRESS [COUNTER_FILE...]
 *
 * Send COUNT writes of one kind, after half as many to warm up, and print the
 * bytes sent and received. The measurement starts and stops with nothing in
 * flight, and the counter files are cleared as it starts.
 *
 * The two hosts share one CPU, and the scheduler's choices must not decide the
 * result. So a TCP receiver has real-time priority, and reads as soon as there
 * is data. For UDP one process does both jobs in turn, and never sleeps.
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
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../modules/fabric/marker.h"

#define PORT		"5201"
#define MIB		(1 << 20)
/* Fixed, since TCP's own tuning ends up somewhere else in each run. */
#define SEND_BUFFER	(2 * MIB)
#define RECEIVE_BUFFER	(4 * MIB)
/* Datagrams sent between two rounds of reading. */
#define BURST		16
/* After this much silence, the datagrams that are missing count as lost. */
#define SILENCE_US	100000

static const struct kind {
	const char *name;
	int type;
	int size;	/* of a write */
	int segment;	/* UDP GSO and GRO */
	bool echo;
	bool file;
	int flags;	/* of send() */
} kinds[] = {
	{ "tcp", SOCK_STREAM, MIB },
	{ "sendfile", SOCK_STREAM, MIB, .file = true },
	{ "zerocopy", SOCK_STREAM, MIB, .flags = MSG_ZEROCOPY },
	{ "udp", SOCK_DGRAM, 64 },
	{ "gso", SOCK_DGRAM, 32 * 1400, .segment = 1400 },
	{ "echo", SOCK_STREAM, 64, .echo = true },
	{}
};

static const struct kind *kind;
static char buffer[MIB];
static int file;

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
	if (kind->flags & MSG_ZEROCOPY)
		set_option(sender, SOL_SOCKET, SO_ZEROCOPY, 1);
	if (kind->segment) {
		set_option(sender, SOL_UDP, UDP_SEGMENT, kind->segment);
		set_option(receiver, SOL_UDP, UDP_GRO, 1);
	}
	if (kind->type == SOCK_DGRAM)
		must(setsockopt(receiver, SOL_SOCKET, SO_RCVTIMEO, &silence, sizeof(silence)),
		     "setsockopt");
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
	set_option(*receiver, SOL_SOCKET, SO_RCVBUFFORCE, RECEIVE_BUFFER);
	set_option(*sender, SOL_SOCKET, SO_SNDBUFFORCE, SEND_BUFFER);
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
	char control[128];
	struct msghdr notice = { .msg_control = control, .msg_controllen = sizeof(control) };
	long sent;

	if (kind->file)
		sent = sendfile(fd, file, &(off_t) { 0 }, kind->size);
	else
		sent = send(fd, buffer, kind->size, kind->flags);
	if (must(sent, "send") != kind->size)
		errx(1, "short write");
	/* Notices of finished sends merge, so one read keeps up with them. */
	if (kind->flags & MSG_ZEROCOPY)
		recvmsg(fd, &notice, MSG_ERRQUEUE | MSG_DONTWAIT);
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

/* Start the TCP sender's process, and return the pipe for its orders. */
static int start_sender(int fd)
{
	struct sched_param priority = { .sched_priority = 1 };
	int orders[2];

	must(pipe(orders), "pipe");
	if (!must(fork(), "fork")) {
		close(orders[1]);
		/* Lent pages must be pages of their own, as a real program's are. */
		memset(buffer, 0x5a, sizeof(buffer));
		run_sender(fd, orders[0]);
		exit(0);
	}
	close(fd);
	must(sched_setscheduler(0, SCHED_FIFO, &priority), "sched_setscheduler");
	return orders[1];
}

/* Read until @wanted bytes have come or no more do, and return their number. */
static long receive(int fd, long wanted, int flags)
{
	long bytes = 0;

	while (bytes < wanted) {
		long got = recv(fd, buffer, sizeof(buffer), flags);

		if (!got || (got < 0 && errno == EAGAIN))
			break;
		bytes += must(got, "recv");
		if (kind->echo)
			send_one(fd);
	}
	return bytes;
}

/* These two make @count writes, and return the number of bytes that arrive. */
static long run_tcp(int orders, int receiver, long count)
{
	must(write(orders, &count, sizeof(count)), "write");
	return receive(receiver, count * kind->size, 0);
}

static long run_udp(int sender, int receiver, long count)
{
	long bytes = 0;

	for (long sent = 1; sent <= count; sent++) {
		send_one(sender);
		if (kind->segment || sent % BURST == 0)
			bytes += receive(receiver, sent * kind->size - bytes, MSG_DONTWAIT);
	}
	return bytes + receive(receiver, count * kind->size - bytes, 0);
}

static void clear_counters(char **files)
{
	for (; *files; files++)
		must(write(must(open(*files, O_WRONLY), *files), "0", 1), *files);
}

int main(int argc, char **argv)
{
	long (*run)(int sender, int receiver, long count) = run_udp;
	int sender, receiver, status = 0;
	long count, bytes;

	if (argc < 6)
		errx(2, "usage: load KIND COUNT FROM_NAMESPACE TO_NAMESPACE ADDRESS [FILE...]");
	for (kind = kinds; kind->name && strcmp(kind->name, argv[1]); kind++)
		;
	count = atol(argv[2]);
	if (!kind->name || count <= 0)
		errx(2, "bad kind or count");

	file = must(memfd_create("load", 0), "memfd_create");
	must(write(file, buffer, sizeof(buffer)), "write");
	open_sockets(argv[3], argv[4], argv[5], &sender, &receiver);
	if (kind->type == SOCK_STREAM) {
		sender = start_sender(sender);
		run = run_tcp;
	}
	/* After the fork, so that no page faults once the count has started. */
	memset(buffer, 0x5a, sizeof(buffer));

	run(sender, receiver, count / 2);
	clear_counters(argv + 6);
	emit_marker(MARKER_START);
	bytes = run(sender, receiver, count);
	emit_marker(MARKER_STOP);

	close(sender);
	wait(&status);
	printf("%ld %ld\n", count * kind->size, bytes);
	return status || !bytes;
}
