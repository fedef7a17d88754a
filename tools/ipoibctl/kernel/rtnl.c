// SPDX-License-Identifier: GPL-2.0
/* Reads rtnetlink dumps and their attributes. A missing attribute is NULL and reads as zero. */
#include "kernel/rtnl.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/error.h"
#include "lib/memory.h"
#include "lib/text.h"

#define REQUEST_SIZE		128
#define DUMP_BUFFER_SIZE	32768
#define DUMP_TRIES		20

static int keep_message(const struct nlmsghdr *message, void *stream)
{
	return fwrite(message, MNL_ALIGN(message->nlmsg_len), 1, stream) ? MNL_CB_OK : MNL_CB_ERROR;
}

static int exchange(struct mnl_socket *sock, const struct nlmsghdr *request, FILE *stream)
{
	struct nlmsghdr buffer[DUMP_BUFFER_SIZE / sizeof(struct nlmsghdr)];
	ssize_t ret = mnl_socket_sendto(sock, request, request->nlmsg_len);

	while (ret > 0) {
		ret = mnl_socket_recvfrom(sock, buffer, sizeof(buffer));
		if (ret > 0)
			ret = mnl_cb_run(buffer, ret, 0, 0, keep_message, stream);
	}
	return ret ? errno : 0;
}

/* The caller frees *@messages, also after an error. */
static int fetch_answer(const struct nlmsghdr *request, char **messages, size_t *size)
{
	struct mnl_socket *sock = mnl_socket_open(NETLINK_ROUTE);
	FILE *stream;
	int err;

	if (!sock)
		return errno;
	stream = check_alloc(open_memstream(messages, size));
	err = exchange(sock, request, stream);
	fclose(stream);
	mnl_socket_close(sock);
	return err;
}

/*
 * Returns 0 or an errno. @request asks for a dump or an acknowledgment. A dump that a change
 * interrupts is taken again, so @visit sees one whole table.
 */
int rtnl_ask(const struct nlmsghdr *request,
	     void (*visit)(const struct nlmsghdr *message, void *data), void *data)
{
	const struct nlmsghdr *message;
	int tries = 0, err, left;
	char *messages = NULL;
	size_t size = 0;

	do {
		free(messages);
		messages = NULL;
		err = fetch_answer(request, &messages, &size);
	} while (err == EINTR && ++tries < DUMP_TRIES);

	left = err ? 0 : size;
	for (message = (void *)messages; mnl_nlmsg_ok(message, left);
	     message = mnl_nlmsg_next(message, &left))
		visit(message, data);
	free(messages);
	return err;
}

struct nlmsghdr *rtnl_request(int type, int flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(allocate(REQUEST_SIZE));

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	return request;
}

void rtnl_dump(int type, size_t header_size,
	       void (*visit)(const struct nlmsghdr *message, void *data), void *data)
{
	struct nlmsghdr *request = rtnl_request(type, NLM_F_DUMP);
	int err;

	mnl_nlmsg_put_extra_header(request, header_size);
	err = rtnl_ask(request, visit, data);
	if (err)
		die("cannot read from rtnetlink: %s", strerror(err));
}

const struct nlattr *rtnl_attr(const struct nlmsghdr *message, size_t header_size, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, header_size)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

const struct nlattr *rtnl_nested(const struct nlattr *nest, int type)
{
	const struct nlattr *attr;

	if (!nest)
		return NULL;
	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

uint64_t rtnl_number(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(uint8_t):
		return mnl_attr_get_u8(attr);
	case sizeof(uint16_t):
		return mnl_attr_get_u16(attr);
	case sizeof(uint32_t):
		return mnl_attr_get_u32(attr);
	default:
		return 0;
	}
}

/* Structures grow between kernels, so the attribute may be shorter or longer than @size. */
void rtnl_copy(void *to, size_t size, const struct nlattr *attr)
{
	size_t len = attr ? mnl_attr_get_payload_len(attr) : 0;

	memset(to, 0, size);
	if (len)
		memcpy(to, mnl_attr_get_payload(attr), len < size ? len : size);
}

/* Returns the address as text, or NULL if @attr has the size of neither IPv4 nor IPv6. */
const char *rtnl_ip(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(struct in_addr):
		return ip_text(AF_INET, mnl_attr_get_payload(attr));
	case sizeof(struct in6_addr):
		return ip_text(AF_INET6, mnl_attr_get_payload(attr));
	default:
		return NULL;
	}
}
