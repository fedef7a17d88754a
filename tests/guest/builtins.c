// SPDX-License-Identifier: GPL-2.0
/*
 * Bash builtins for what scenarios do most often. Starting a program in an
 * emulated debug kernel takes a good part of a second, and these take none.
 * Only the libraries beside this file call them.
 */

#include <config.h>

#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/errqueue.h>
#include <linux/ethtool.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/net_tstamp.h>
#include <linux/sock_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "builtins.h"
#include "shell.h"
#include "common.h"

#define INTERFACE	"ib0"
#define DISCARD_PORT	"9"
#define MAX_STATISTICS	2048
#define ECHO_HEADER	8
#define BLOCK		(256 * 1024)
/* A prime, so that data moved by a whole number of pages or packets differs. */
#define PERIOD		65537
#define UDP_WAIT_S	60
#define SNAP_LEN	128
#define LINK_HEADER	24
#define STAMPED_BYTES	8192
/* Linux 6.6 added BPF_TCX_INGRESS, which Debian 12's headers lack. */
#define TCX_INGRESS	46

/* What is sent: byte n of a stream is pattern[n % PERIOD]. */
static unsigned char pattern[PERIOD + BLOCK];
static unsigned char buffer[BLOCK];

/* Descriptors that the running builtin has opened; run() closes them. */
static int opened[8];
static int nr_opened;

static int keep(int fd)
{
	if (fd >= 0)
		opened[nr_opened++] = fd;
	return fd;
}

/* Print a descriptor that outlives the builtin. Bash keeps those below 10 for scripts to name. */
static int hand_over(int fd)
{
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 10);
	return fd < 0 ? -1 : printf("%d\n", fd);
}

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int enter(const char *path)
{
	return setns(keep(open(path, O_RDONLY)), CLONE_NEWNET);
}

static int set_option(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

struct address {
	struct sockaddr_storage storage;
	struct sockaddr *any;
	socklen_t len;
	bool v6;
};

/* Tells whether no route says which interface leads to @to. */
static bool needs_interface(const struct address *to)
{
	const struct in6_addr *v6 = &((struct sockaddr_in6 *)to->any)->sin6_addr;
	in_addr_t v4 = ntohl(((struct sockaddr_in *)to->any)->sin_addr.s_addr);

	if (to->v6)
		return IN6_IS_ADDR_MULTICAST(v6) || IN6_IS_ADDR_LINKLOCAL(v6);
	return IN_MULTICAST(v4) || v4 == INADDR_BROADCAST;
}

/* A socket of the family of @host, whose address goes in @to. INTERFACE stands in for a route. */
static int socket_for(const char *host, int type, int protocol, struct address *to)
{
	struct addrinfo hints = {
		.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
		.ai_socktype = type == SOCK_RAW ? SOCK_DGRAM : type,
	};
	struct addrinfo *info;
	int fd;

	errno = EINVAL;
	if (getaddrinfo(host, DISCARD_PORT, &hints, &info))
		return -1;
	to->any = memcpy(&to->storage, info->ai_addr, info->ai_addrlen);
	to->len = info->ai_addrlen;
	to->v6 = info->ai_family == AF_INET6;
	freeaddrinfo(info);

	if (type == SOCK_RAW)
		((struct sockaddr_in6 *)to->any)->sin6_port = 0;
	if (protocol == IPPROTO_ICMP && to->v6)
		protocol = IPPROTO_ICMPV6;
	fd = keep(socket(to->any->sa_family, type, protocol));
	if (needs_interface(to) &&
	    setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, INTERFACE, sizeof(INTERFACE)))
		return -1;
	return fd;
}

static int do_enter_namespace(char **argv)
{
	return enter(argv[0]);
}

static int do_set_link_attribute(char **argv)
{
	struct {
		struct nlmsghdr head;
		struct ifinfomsg link;
		struct rtattr attribute;
		__u32 value;
	} request = {
		{ sizeof(request), RTM_SETLINK, NLM_F_REQUEST | NLM_F_ACK },
		{ .ifi_index = if_nametoindex(INTERFACE) },
		{ RTA_LENGTH(sizeof(__u32)), atoi(argv[0]) },
		atoi(argv[1]),
	};
	int fd = keep(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE));

	if (send(fd, &request, sizeof(request), 0) < 0 || recv(fd, buffer, BLOCK, 0) < 0)
		return -1;
	errno = -((struct nlmsgerr *)NLMSG_DATA(buffer))->error;
	return errno ? -1 : 0;
}

static int do_read_statistic(char **argv)
{
	static struct {
		struct ethtool_gstrings head;
		char names[MAX_STATISTICS][ETH_GSTRING_LEN];
	} strings;
	static struct {
		struct ethtool_stats head;
		__u64 values[MAX_STATISTICS];
	} stats;
	struct ifreq request = { .ifr_name = INTERFACE };
	int fd = keep(socket(AF_INET, SOCK_DGRAM, 0));
	unsigned int i;

	strings.head = (struct ethtool_gstrings){ ETHTOOL_GSTRINGS, ETH_SS_STATS };
	stats.head = (struct ethtool_stats){ ETHTOOL_GSTATS };
	request.ifr_data = (void *)&strings;
	if (ioctl(fd, SIOCETHTOOL, &request))
		return -1;
	request.ifr_data = (void *)&stats;
	if (ioctl(fd, SIOCETHTOOL, &request))
		return -1;

	for (i = 0; i < strings.head.len; i++)
		if (!strcmp(strings.names[i], argv[0]))
			return printf("%llu\n", (unsigned long long)stats.values[i]);
	errno = ENOENT;
	return -1;
}

static int do_route_mtu(char **argv)
{
	struct address to;
	int mtu, fd = socket_for(argv[0], SOCK_DGRAM, 0, &to);
	socklen_t len = sizeof(mtu);

	if (fd < 0 || connect(fd, to.any, to.len) ||
	    getsockopt(fd, to.v6 ? SOL_IPV6 : SOL_IP, to.v6 ? IPV6_MTU : IP_MTU, &mtu, &len))
		return -1;
	return printf("%d\n", mtu);
}

static int do_send_udp(char **argv)
{
	struct address to;
	int fd = socket_for(argv[0], SOCK_DGRAM, 0, &to);
	int count = atoi(argv[2]);

	if (fd < 0)
		return -1;
	while (count--)
		if (sendto(fd, pattern, atoi(argv[1]), 0, to.any, to.len) < 0)
			return -1;
	return 0;
}

static int do_join_group(char **argv)
{
	struct group_req request = { .gr_interface = if_nametoindex(INTERFACE) };
	struct address group;
	int fd = socket_for(argv[0], SOCK_DGRAM, 0, &group);

	if (fd < 0)
		return -1;
	request.gr_group = group.storage;
	if (setsockopt(fd, group.v6 ? SOL_IPV6 : SOL_IP, MCAST_JOIN_GROUP,
		       &request, sizeof(request)))
		return -1;
	return hand_over(fd);
}

static int packet_socket(const char *kind)
{
	return keep(socket(AF_PACKET, strcmp(kind, "raw") ? SOCK_DGRAM : SOCK_RAW, 0));
}

static int do_open_capture(char **argv)
{
	struct sockaddr_ll link = { AF_PACKET, htons(ETH_P_ALL), if_nametoindex(INTERFACE) };
	int fd = packet_socket(argv[0]);

	if (fd < 0 || bind(fd, (struct sockaddr *)&link, sizeof(link)))
		return -1;
	return hand_over(fd);
}

static int do_read_capture(char **argv)
{
	static const char *const kinds[] = {
		"host", "broadcast", "multicast", "other", "outgoing",
	};
	struct sockaddr_ll from;
	socklen_t size = sizeof(from);
	int i, len;

	while ((len = recvfrom(atoi(argv[0]), buffer, SNAP_LEN, MSG_DONTWAIT,
			       (struct sockaddr *)&from, &size)) >= 0) {
		printf("%s type=%04x hatype=%d halen=%d ", kinds[from.sll_pkttype],
		       ntohs(from.sll_protocol), from.sll_hatype, from.sll_halen);
		for (i = 0; i < len; i++)
			printf("%02x", buffer[i]);
		printf("\n");
	}
	return errno == EAGAIN ? 0 : -1;
}

/* Returns the number of bytes. */
static int from_hex(const char *hex, unsigned char *bytes, int room)
{
	int len = 0;

	while (len < room && sscanf(hex + 2 * len, "%2hhx", &bytes[len]) == 1)
		len++;
	return len;
}

static int do_send_frame(char **argv)
{
	struct sockaddr_storage storage = { AF_PACKET };
	struct sockaddr_ll *link = (struct sockaddr_ll *)&storage;
	size_t start = offsetof(struct sockaddr_ll, sll_addr);
	int len = from_hex(argv[3], buffer, BLOCK), fd = packet_socket(argv[0]);

	link->sll_protocol = htons(strtol(argv[1], NULL, 16));
	link->sll_ifindex = if_nametoindex(INTERFACE);
	/* struct sockaddr_ll has room for only 8 bytes. */
	link->sll_halen = from_hex(argv[2], (unsigned char *)&storage + start,
				   sizeof(storage) - start);
	if (fd < 0)
		return -1;
	if (link->sll_halen)
		return sendto(fd, buffer, len, 0, (struct sockaddr *)link, start + link->sll_halen);
	return bind(fd, (struct sockaddr *)link, sizeof(*link)) ?: send(fd, buffer, len, 0);
}

/* Before Linux 6.1, an IPv6 ping socket gets the checksum of a packet with several pages wrong. */
static bool needs_raw_socket(const char *host)
{
	struct utsname system;

	return strchr(host, ':') && !uname(&system) && atoi(system.release) < 6;
}

/* A raw socket also hears requests, and other programs' replies. */
static bool is_our_reply(bool raw)
{
	return !raw || ((unsigned char)buffer[0] == ICMP6_ECHO_REPLY &&
			(unsigned char)buffer[5] == (getpid() & UCHAR_MAX));
}

/* Count intact replies, up to @count, each sequence number once. */
static int await_replies(int fd, int count, int bytes, long deadline, bool raw)
{
	struct pollfd readable = { fd, POLLIN };
	bool answered[UCHAR_MAX + 1] = {};
	int replies = 0;

	while (replies < count && now_ms() < deadline) {
		if (poll(&readable, 1, 100) <= 0 ||
		    recv(fd, buffer, BLOCK, MSG_DONTWAIT) != ECHO_HEADER + bytes ||
		    !is_our_reply(raw))
			continue;
		if (answered[buffer[7]] || memcmp(buffer + ECHO_HEADER, pattern + buffer[7], bytes))
			continue;
		answered[buffer[7]] = true;
		replies++;
	}
	return replies;
}

static int do_send_echoes(char **argv)
{
	int i, count = atoi(argv[1]), bytes = atoi(argv[2]);
	int discovery = strcmp(argv[3], "whole") ? IP_PMTUDISC_WANT : IP_PMTUDISC_DO;
	bool raw = needs_raw_socket(argv[0]);
	struct address to;
	int fd = socket_for(argv[0], raw ? SOCK_RAW : SOCK_DGRAM, IPPROTO_ICMP, &to);

	if (fd < 0 || set_option(fd, SOL_SOCKET, SO_BROADCAST, 1) ||
	    set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, 16 * BLOCK) ||
	    set_option(fd, to.v6 ? SOL_IPV6 : SOL_IP,
		       to.v6 ? IPV6_MTU_DISCOVER : IP_MTU_DISCOVER, discovery))
		return -1;

	for (i = 0; i < count; i++) {
		memset(buffer, 0, ECHO_HEADER);
		buffer[0] = to.v6 ? ICMP6_ECHO_REQUEST : ICMP_ECHO;
		buffer[5] = getpid();
		buffer[7] = i;
		memcpy(buffer + ECHO_HEADER, pattern + i, bytes);
		if (sendto(fd, buffer, ECHO_HEADER + bytes, 0, to.any, to.len) < 0)
			return -1;
	}
	return printf("%d\n", await_replies(fd, count, bytes, now_ms() + atoi(argv[4]), raw));
}

/* Write @total bytes to @out, and compare each with what @in gives. */
static int pump(int out, int in, long total, int stall_ms)
{
	long sent = 0, received = 0, len;

	while (received < total) {
		struct pollfd fds[] = { { sent < total ? out : -1, POLLOUT }, { in, POLLIN } };

		errno = ETIMEDOUT;
		if (!poll(fds, 2, stall_ms))
			return -1;
		if (fds[0].revents) {
			len = total - sent < BLOCK ? total - sent : BLOCK;
			len = send(out, pattern + sent % PERIOD, len, MSG_DONTWAIT | MSG_NOSIGNAL);
			if (len < 0 && errno != EAGAIN)
				return -1;
			sent += len > 0 ? len : 0;
		}
		if (fds[1].revents) {
			errno = EBADMSG;
			len = recv(in, buffer, BLOCK, 0);
			if (len <= 0 || memcmp(buffer, pattern + received % PERIOD, len))
				return -1;
			received += len;
		}
	}
	return 0;
}

/*
 * Closed in the usual way, a broken connection keeps what arrived out of order until it times
 * out, and the kernel would report the driver's page pool as stalled. A killed sender's
 * connection would carry on in the next scenario.
 */
static void reset_on_close(int out, int in, bool reset)
{
	struct linger linger = { .l_onoff = reset };

	setsockopt(out, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger));
	setsockopt(in, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger));
}

/* @argv names the sender's namespace, the receiver's, and the receiver's address. */
static int connect_tcp(char **argv, int *out, int *in)
{
	struct address to, unused;
	int listener;

	if (enter(argv[1]))
		return -1;
	listener = socket_for(argv[2], SOCK_STREAM, 0, &to);
	if (listener < 0)
		return -1;
	/* Any free port; it is at the same offset in both families. */
	((struct sockaddr_in *)to.any)->sin_port = 0;
	if (bind(listener, to.any, to.len) || listen(listener, 1) ||
	    getsockname(listener, to.any, &to.len) || enter(argv[0]))
		return -1;
	*out = socket_for(argv[2], SOCK_STREAM, 0, &unused);
	if (*out < 0 || connect(*out, to.any, to.len))
		return -1;
	*in = keep(accept(listener, NULL, NULL));
	return *in < 0 ? -1 : 0;
}

static int do_copy_over_tcp(char **argv)
{
	int out, in;

	if (connect_tcp(argv, &out, &in))
		return -1;
	reset_on_close(out, in, true);
	if (pump(out, in, atol(argv[3]) * 1024, atoi(argv[4])))
		return -1;
	reset_on_close(out, in, false);
	return 0;
}

/* Empty the error queue, and tell whether it had a timestamp for the byte at @offset. */
static bool was_stamped(int fd, unsigned int offset)
{
	struct msghdr message = { .msg_control = buffer, .msg_controllen = BLOCK };
	struct sock_extended_err *error;
	struct cmsghdr *part;
	bool found = false;

	for (; recvmsg(fd, &message, MSG_ERRQUEUE) >= 0; message.msg_controllen = BLOCK) {
		for (part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
			error = (struct sock_extended_err *)CMSG_DATA(part);
			found |= part->cmsg_level != SOL_SOCKET && error->ee_data == offset &&
				 error->ee_origin == SO_EE_ORIGIN_TIMESTAMPING;
		}
	}
	return found;
}

static int do_count_timestamps(char **argv)
{
	int out, in, i, stamps = 0, file = keep(open("/random", O_RDONLY));
	bool zerocopy = !strcmp(argv[4], "zerocopy");

	if (file < 0 || connect_tcp(argv, &out, &in) || set_option(out, SOL_TCP, TCP_NODELAY, 1) ||
	    set_option(out, SOL_SOCKET, SO_ZEROCOPY, zerocopy) ||
	    set_option(out, SOL_SOCKET, SO_TIMESTAMPING,
		       SOF_TIMESTAMPING_TX_SOFTWARE | SOF_TIMESTAMPING_SOFTWARE |
		       SOF_TIMESTAMPING_OPT_ID | SOF_TIMESTAMPING_OPT_TSONLY))
		return -1;

	for (i = 1; i <= atoi(argv[3]); i++) {
		if ((zerocopy ? send(out, pattern, STAMPED_BYTES, MSG_ZEROCOPY) :
				sendfile(out, file, NULL, STAMPED_BYTES)) != STAMPED_BYTES ||
		    recv(in, buffer, STAMPED_BYTES, MSG_WAITALL) != STAMPED_BYTES)
			return -1;
		stamps += was_stamped(out, i * STAMPED_BYTES - 1);
	}
	return printf("%d\n", stamps);
}

static int stamp_in_hardware(int fd)
{
	struct hwtstamp_config config = { 0, HWTSTAMP_TX_ON, HWTSTAMP_FILTER_ALL };
	struct ifreq request = { .ifr_name = INTERFACE, .ifr_data = (void *)&config };

	return ioctl(fd, SIOCSHWTSTAMP, &request) ||
	       set_option(fd, SOL_SOCKET, SO_TIMESTAMPING,
			  SOF_TIMESTAMPING_TX_HARDWARE | SOF_TIMESTAMPING_RX_HARDWARE |
			  SOF_TIMESTAMPING_RAW_HARDWARE | SOF_TIMESTAMPING_OPT_TSONLY);
}

/* Return the adapter's time for the next message in nanoseconds, or 0. */
static long long hardware_stamp(int fd, int flags)
{
	struct msghdr message = { .msg_control = buffer, .msg_controllen = BLOCK };
	struct pollfd ready = { fd, flags ? 0 : POLLIN };
	struct scm_timestamping *stamps;
	struct cmsghdr *part;

	if (poll(&ready, 1, UDP_WAIT_S * 1000) != 1 || recvmsg(fd, &message, flags) < 0)
		return 0;
	for (part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
		stamps = (struct scm_timestamping *)CMSG_DATA(part);
		if (part->cmsg_level == SOL_SOCKET && part->cmsg_type == SO_TIMESTAMPING)
			return stamps->ts[2].tv_sec * 1000000000LL + stamps->ts[2].tv_nsec;
	}
	return 0;
}

static int do_hardware_timestamps(char **argv)
{
	struct address to;
	int in, out;

	if (enter(argv[1]))
		return -1;
	in = socket_for(argv[2], SOCK_DGRAM, 0, &to);
	if (in < 0 || bind(in, to.any, to.len) || stamp_in_hardware(in) || enter(argv[0]))
		return -1;
	out = socket_for(argv[2], SOCK_DGRAM, 0, &to);
	if (out < 0 || stamp_in_hardware(out) || sendto(out, pattern, 1, 0, to.any, to.len) < 0)
		return -1;
	printf("%lld ", hardware_stamp(out, MSG_ERRQUEUE));
	return printf("%lld\n", hardware_stamp(in, 0));
}

static int do_copy_over_udp(char **argv)
{
	int in, out, i, count = atoi(argv[3]), size = atoi(argv[4]);
	struct timeval stall = { UDP_WAIT_S };
	struct address to;

	if (enter(argv[1]))
		return -1;
	in = socket_for(argv[2], SOCK_DGRAM, 0, &to);
	if (in < 0 || bind(in, to.any, to.len) ||
	    set_option(in, SOL_SOCKET, SO_RCVBUFFORCE, 16 * BLOCK) ||
	    setsockopt(in, SOL_SOCKET, SO_RCVTIMEO, &stall, sizeof(stall)) || enter(argv[0]))
		return -1;
	out = socket_for(argv[2], SOCK_DGRAM, 0, &to);
	/* The last datagram is one byte short. */
	if (out < 0 || set_option(out, SOL_UDP, UDP_SEGMENT, size) ||
	    sendto(out, pattern, count * size - 1, 0, to.any, to.len) < 0)
		return -1;

	for (i = 0; i < count; i++) {
		errno = EBADMSG;
		if (recv(in, buffer, BLOCK, 0) != size - (i == count - 1) ||
		    memcmp(buffer, pattern + i * size, size - (i == count - 1)))
			return -1;
	}
	return 0;
}

/* Send one datagram, and wait until @in has queued or dropped it. @memory is its SO_MEMINFO. */
static int offer_datagram(int out, int in, const struct address *to, int size, __u32 *memory)
{
	socklen_t len = SK_MEMINFO_VARS * sizeof(*memory);
	long deadline = now_ms() + UDP_WAIT_S * 1000;
	__u32 before = memory[SK_MEMINFO_RMEM_ALLOC];

	if (sendto(out, pattern, size, 0, to->any, to->len) < 0)
		return -1;
	while (memory[SK_MEMINFO_RMEM_ALLOC] == before && !memory[SK_MEMINFO_DROPS]) {
		usleep(100);
		errno = ETIMEDOUT;
		if (now_ms() > deadline || getsockopt(in, SOL_SOCKET, SO_MEMINFO, memory, &len))
			return -1;
	}
	return 0;
}

static int do_fill_udp_socket(char **argv)
{
	int in, out, len, held = 0, size = atoi(argv[3]);
	__u32 memory[SK_MEMINFO_VARS] = {};
	struct address to;

	if (enter(argv[1]))
		return -1;
	in = socket_for(argv[2], SOCK_DGRAM, 0, &to);
	if (in < 0 || bind(in, to.any, to.len) || enter(argv[0]))
		return -1;
	out = socket_for(argv[2], SOCK_DGRAM, 0, &to);
	if (out < 0)
		return -1;
	while (!memory[SK_MEMINFO_DROPS])
		if (offer_datagram(out, in, &to, size, memory))
			return -1;

	for (; (len = recv(in, buffer, BLOCK, MSG_DONTWAIT)) >= 0; held++) {
		errno = EBADMSG;
		if (len != size || memcmp(buffer, pattern, size))
			return -1;
	}
	return printf("%d %u\n", held, memory[SK_MEMINFO_RMEM_ALLOC] / held);
}

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static struct bpf_insn insns[128];
static int nr_insns;

/* Returns the index of the instruction. */
static int emit(int code, int dst, int src, int offset, int value)
{
	insns[nr_insns] = (struct bpf_insn){ code, dst, src, offset, value };
	return nr_insns++;
}

#define ALU(op, dst, value)	 emit(BPF_ALU64 | BPF_##op | BPF_K, dst, 0, 0, value)
#define ALU_REG(op, dst, src)	 emit(BPF_ALU64 | BPF_##op | BPF_X, dst, src, 0, 0)
#define LOAD(size, dst, src, at) emit(BPF_LDX | BPF_MEM | BPF_##size, dst, src, at, 0)
#define JUMP_IF(op, reg, value)	 emit(BPF_JMP | BPF_##op | BPF_K, reg, 0, 0, value)
#define COUNT(index)		 emit(BPF_STX | BPF_ATOMIC | BPF_DW, 6, 7, 8 * (index), BPF_ADD)
#define EXIT()			 emit(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

/* Make a jump lead to the next instruction. */
static void land(int jump)
{
	insns[jump].off = nr_insns - jump - 1;
}

/* Count a miss and exit, unless @bytes can be read at r2. */
static void need(int bytes)
{
	ALU_REG(MOV, 4, 2);
	ALU(ADD, 4, bytes);
	emit(BPF_JMP | BPF_JLE | BPF_X, 4, 3, 2, 0);
	COUNT(1);
	EXIT();
}

/* Move r2 past the IP header of EtherType r8, and put the next protocol in r5. */
static void walk_network(void)
{
	int ipv6, done, whole;

	ipv6 = JUMP_IF(JNE, 8, htons(ETH_P_IP));
	need(20);
	LOAD(B, 5, 2, 9);
	LOAD(B, 4, 2, 0);
	ALU(AND, 4, 0xf);
	ALU(LSH, 4, 2);
	ALU_REG(ADD, 2, 4);
	done = JUMP_IF(JA, 0, 0);

	land(ipv6);
	need(40);
	LOAD(B, 5, 2, 6);
	ALU(ADD, 2, 40);
	whole = JUMP_IF(JNE, 5, IPPROTO_FRAGMENT);
	ALU(ADD, 2, 8);
	land(whole);
	land(done);
}

static void walk_transport(void)
{
	int not_tcp;

	need(8);
	not_tcp = JUMP_IF(JNE, 5, IPPROTO_TCP);
	need(20);
	LOAD(B, 4, 2, 12);
	ALU(RSH, 4, 4);
	ALU(LSH, 4, 2);
	ALU_REG(ADD, 2, 4);
	need(0);
	land(not_tcp);
}

/*
 * Load a tc program that walks each IP packet's headers by direct access. The value in @map
 * counts the packets, and then those in which a header was out of reach.
 */
static int load_header_check(int map)
{
	union bpf_attr attr;
	int arp;

	/* r0 lets the packet pass, r6 points to the counters, and r3 is the end of the head. */
	nr_insns = 0;
	ALU(MOV, 0, -1);
	emit(BPF_LD | BPF_IMM | BPF_DW, 6, BPF_PSEUDO_MAP_VALUE, 0, map);
	emit(0, 0, 0, 0, 0);
	ALU(MOV, 7, 1);
	LOAD(W, 2, 1, offsetof(struct __sk_buff, data));
	LOAD(W, 3, 1, offsetof(struct __sk_buff, data_end));
	LOAD(W, 8, 1, offsetof(struct __sk_buff, protocol));
	arp = JUMP_IF(JEQ, 8, htons(ETH_P_ARP));
	COUNT(0);
	ALU(ADD, 2, LINK_HEADER);
	walk_network();
	walk_transport();
	land(arp);
	EXIT();

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_SCHED_CLS;
	attr.insns = (unsigned long)insns;
	attr.insn_cnt = nr_insns;
	attr.license = (unsigned long)"GPL";
	return keep(bpf(BPF_PROG_LOAD, &attr));
}

static int do_attach_header_check(char **argv)
{
	union bpf_attr attr;
	int map, program;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = sizeof(__u32);
	attr.value_size = 2 * sizeof(__u64);
	attr.max_entries = 1;
	map = keep(bpf(BPF_MAP_CREATE, &attr));
	program = map < 0 ? -1 : load_header_check(map);
	if (program < 0)
		return -1;

	memset(&attr, 0, sizeof(attr));
	attr.target_fd = if_nametoindex(INTERFACE);
	attr.attach_bpf_fd = program;
	attr.attach_type = TCX_INGRESS;
	return bpf(BPF_PROG_ATTACH, &attr) ?: hand_over(map);
}

static int do_read_header_check(char **argv)
{
	union bpf_attr attr;
	__u64 counts[2];
	__u32 key = 0;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = atoi(argv[0]);
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)counts;
	return bpf(BPF_MAP_LOOKUP_ELEM, &attr) ?:
	       printf("%llu\n", (unsigned long long)counts[!strcmp(argv[1], "missed")]);
}

static int run(WORD_LIST *words, int wanted, int (*action)(char **argv))
{
	int argc, result = EX_USAGE;
	char **argv = strvec_from_word_list(words, 0, 0, &argc);

	if (argc != wanted) {
		builtin_usage();
	} else if (action(argv) < 0) {
		builtin_error("%s", strerror(errno));
		result = EXECUTION_FAILURE;
	} else {
		result = sh_chkwrite(EXECUTION_SUCCESS);
	}
	while (nr_opened)
		close(opened[--nr_opened]);
	free(argv);
	return result;
}

static void __attribute((constructor)) fill_pattern(void)
{
	size_t i;

	for (i = 0; i < sizeof(pattern); i++)
		pattern[i] = i < PERIOD ? random() : pattern[i - PERIOD];
}

#define BUILTIN(name, argc, usage)						\
	static int name##_builtin(WORD_LIST *words)				\
	{									\
		return run(words, argc, do_##name);				\
	}									\
	struct builtin name##_struct = {					\
		#name, name##_builtin, BUILTIN_ENABLED, (char *[]){ NULL }, usage \
	}

/* Move the shell into a network namespace. */
BUILTIN(enter_namespace, 1, "NAMESPACE_FILE");
/* Set a 32-bit IFLA_* attribute that "ip" is too old for. */
BUILTIN(set_link_attribute, 2, "NUMBER VALUE");
/* Print one value of "ethtool -S". */
BUILTIN(read_statistic, 1, "NAME");
/* Print the MTU that the stack would use towards an address. */
BUILTIN(route_mtu, 1, "ADDRESS");
/* Send datagrams to the discard port. */
BUILTIN(send_udp, 3, "ADDRESS BYTES COUNT");
/* Join a group, and print the descriptor whose closing leaves it. */
BUILTIN(join_group, 1, "ADDRESS");
/* Open a packet socket for every protocol, and print its descriptor. */
BUILTIN(open_capture, 1, "raw|cooked");
/* Print a line for each frame that such a socket has queued. */
BUILTIN(read_capture, 1, "DESCRIPTOR");
/* Send through a packet socket. All is hex, and an empty LINK_ADDRESS means none. */
BUILTIN(send_frame, 4, "raw|cooked ETHERTYPE LINK_ADDRESS DATA");
/* Send a burst of ICMP echoes, and print how many came back intact. */
BUILTIN(send_echoes, 5, "ADDRESS COUNT BYTES whole|fragments WAIT_MS");
/* Move data over TCP and compare it. This leaves the shell in the sender's namespace. */
BUILTIN(copy_over_tcp, 5, "SENDER_NAMESPACE RECEIVER_NAMESPACE ADDRESS KIB STALL_MS");
/* The same with one UDP GSO packet, which must arrive as COUNT datagrams. */
BUILTIN(copy_over_udp, 5, "SENDER_NAMESPACE RECEIVER_NAMESPACE ADDRESS COUNT BYTES");
/* Write COUNT times over TCP, and print how many writes got a TX software timestamp. */
BUILTIN(count_timestamps, 5, "SENDER_NAMESPACE RECEIVER_NAMESPACE ADDRESS COUNT sendfile|zerocopy");
/* Send one datagram, and print the two adapters' times for its leaving and its arrival. */
BUILTIN(hardware_timestamps, 3, "SENDER_NAMESPACE RECEIVER_NAMESPACE ADDRESS");
/* Overfill an unread default socket. Print how many datagrams it held, and the charge for each. */
BUILTIN(fill_udp_socket, 4, "SENDER_NAMESPACE RECEIVER_NAMESPACE ADDRESS BYTES");
/* Attach a tc ingress program that reads headers, and print the descriptor of its counters. */
BUILTIN(attach_header_check, 0, "");
/* Print how many IP packets that program has seen, or in how many it missed a header. */
BUILTIN(read_header_check, 2, "DESCRIPTOR seen|missed");
