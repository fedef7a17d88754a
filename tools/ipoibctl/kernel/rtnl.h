/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IPOIBCTL_RTNL_H
#define IPOIBCTL_RTNL_H

#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>

struct nlmsghdr *rtnl_request(int type, int flags);
int rtnl_ask(const struct nlmsghdr *request,
	     void (*visit)(const struct nlmsghdr *message, void *data), void *data);
void rtnl_dump(int type, size_t header_size,
	       void (*visit)(const struct nlmsghdr *message, void *data), void *data);
const struct nlattr *rtnl_attr(const struct nlmsghdr *message, size_t header_size, int type);
const struct nlattr *rtnl_nested(const struct nlattr *nest, int type);
uint64_t rtnl_number(const struct nlattr *attr);
void rtnl_copy(void *to, size_t size, const struct nlattr *attr);
const char *rtnl_ip(const struct nlattr *attr);

#endif
