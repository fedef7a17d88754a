// SPDX-License-Identifier: GPL-2.0
/* Module parameters, and the reading of words that operators type. */
#include <linux/log2.h>
#include <linux/module.h>
#include <linux/string_helpers.h>

#include "params.h"

struct ipoib_params ipoib_params __read_mostly = {
	.send_queue_size	= 128,
	.recv_queue_size	= 256,
	.max_nonsrq_conn_qp	= 128,
	.announce		= true,
	.ud_inline		= true,
	.enhanced		= IPOIB_ENHANCED,
	.max_enhanced_children	= 8,
	.eager_peers		= 64,
};

#define IPOIB_WORD_SIZE 32

/* Returns @text in lower case without surrounding space, or "" if it is too long. */
static const char *ipoib_clean_word(char word[IPOIB_WORD_SIZE], const char *text)
{
	if (strscpy(word, skip_spaces(text), IPOIB_WORD_SIZE) < 0)
		return "";
	string_lower(word, word);
	return strim(word);
}

/* Works like sysfs_match_string(), but ignores case and surrounding space. */
int ipoib_match_word(const char *const *words, size_t count, const char *text)
{
	char word[IPOIB_WORD_SIZE];

	return match_string(words, count, ipoib_clean_word(word, text));
}

/* Reads a decimal, octal or 0x number, in either case and with surrounding space. */
int ipoib_read_u16(const char *text, u16 *value)
{
	char word[IPOIB_WORD_SIZE];

	return kstrtou16(ipoib_clean_word(word, text), 0, value);
}

int ipoib_read_uint(const char *text, unsigned int *value)
{
	char word[IPOIB_WORD_SIZE];

	return kstrtouint(ipoib_clean_word(word, text), 0, value);
}

/* Stock ignores the parameters that only we have, so a typo in one must not stop our load. */
static int ipoib_forgive(int err, const struct kernel_param *param, const char *hint)
{
	if (!err || THIS_MODULE->state != MODULE_STATE_COMING)
		return err;
	return ipoib_default_ignore(param, hint);
}

static int ipoib_bool_set(const char *text, const struct kernel_param *param)
{
	return ipoib_forgive(param_set_bool(text, param), param, "Y or N");
}

static int ipoib_uint_set(const char *text, const struct kernel_param *param)
{
	return ipoib_forgive(param_set_uint(text ?: "", param), param, "a number");
}

static int ipoib_int_set(const char *text, const struct kernel_param *param)
{
	return ipoib_forgive(param_set_int(text ?: "", param), param, "a number");
}

#define IPOIB_OWN_PARAM(name, type)							\
	static const struct kernel_param_ops ipoib_##name##_ops = {			\
		KERNEL_PARAM_OPS_FL_NOARG, ipoib_##type##_set, param_get_##type		\
	};										\
	module_param_cb(name, &ipoib_##name##_ops, &ipoib_params.name, 0644);		\
	__MODULE_PARM_TYPE(name, #type)

module_param_named(send_queue_size, ipoib_params.send_queue_size, int, 0444);
MODULE_PARM_DESC(send_queue_size, "Datagram sends in flight, 128-8192 (default 128)");
module_param_named(recv_queue_size, ipoib_params.recv_queue_size, int, 0444);
MODULE_PARM_DESC(recv_queue_size, "Buffers in a receive queue, 2-8192 (default 256)");
module_param_named(max_nonsrq_conn_qp, ipoib_params.max_nonsrq_conn_qp, int, 0444);
MODULE_PARM_DESC(max_nonsrq_conn_qp,
		 "Connections to receive on if the adapter has no SRQ, 0-4096 (default 128)");
IPOIB_OWN_PARAM(eager_peers, uint);
MODULE_PARM_DESC(eager_peers,
		 "Peers to connect to at their first packet, 16384 for all (default 64)");
IPOIB_OWN_PARAM(announce, bool);
MODULE_PARM_DESC(announce, "Announce IP addresses when added and when the carrier comes (default Y)");
IPOIB_OWN_PARAM(ud_inline, bool);
MODULE_PARM_DESC(ud_inline, "Send small datagrams inline, from a link's next start (default Y)");
module_param_named(debug_level, ipoib_params.debug_level, int, 0644);
MODULE_PARM_DESC(debug_level, "Log link, path and connection changes if above 0");
module_param_named(mcast_debug_level, ipoib_params.mcast_debug_level, int, 0644);
MODULE_PARM_DESC(mcast_debug_level, "Log multicast joins and leaves if above 0");

/* The kernel's own driver logs packets at these levels, if it was built to. We trace them. */
static int ipoib_data_debug_level, ipoib_cm_data_debug_level;
module_param_named(data_debug_level, ipoib_data_debug_level, int, 0644);
MODULE_PARM_DESC(data_debug_level, "Ignored; use the ipoib_drop tracepoint");
module_param_named(cm_data_debug_level, ipoib_cm_data_debug_level, int, 0644);
MODULE_PARM_DESC(cm_data_debug_level, "Ignored; use the ipoib_drop tracepoint");

/* Vendors' modules take any number here, and a node must not lose its network over a typo. */
static int ipoib_enhanced_set(const char *text, const struct kernel_param *param)
{
	char word[IPOIB_WORD_SIZE];
	const char *clean = ipoib_clean_word(word, text);
	int number;
	bool on;

	if (!kstrtoint(clean, 0, &number))
		WRITE_ONCE(ipoib_params.enhanced, number);
	else if (!kstrtobool(clean, &on))
		WRITE_ONCE(ipoib_params.enhanced, on);
	else
		return ipoib_default_ignore(param, "0 or 1");
	return 0;
}

/* Vendors' scripts compare this with 0. */
static int ipoib_enhanced_get(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%d\n", READ_ONCE(ipoib_params.enhanced));
}

static const struct kernel_param_ops ipoib_enhanced_param_ops = {
	.set = ipoib_enhanced_set,
	.get = ipoib_enhanced_get,
};

module_param_cb(ipoib_enhanced, &ipoib_enhanced_param_ops, NULL, 0644);
MODULE_PARM_DESC(ipoib_enhanced, "Use the adapter's own datagram queues on ports added from now on (default "
		 __stringify(IPOIB_ENHANCED) ")");
IPOIB_OWN_PARAM(max_enhanced_children, int);
MODULE_PARM_DESC(max_enhanced_children, "Children of a port that get such queues too (default 8)");

static int ipoib_param_clamp(const char *name, int value, int least, int most)
{
	int used = clamp(value, least, most);

	if (used != value)
		pr_warn("%s must be %d to %d; using %d\n", name, least, most, used);
	return used;
}

/*
 * The kernel's own driver loads with sizes that are out of range. Refusing
 * them would leave a node that has such an options line without its network.
 */
void ipoib_params_check(void)
{
	struct ipoib_params *p = &ipoib_params;

	p->send_queue_size = ipoib_param_clamp("send_queue_size", p->send_queue_size, 128,
					       IPOIB_MAX_QUEUE_SIZE);
	p->send_queue_size = roundup_pow_of_two(p->send_queue_size);
	p->recv_queue_size = ipoib_param_clamp("recv_queue_size", p->recv_queue_size, 2,
					       IPOIB_MAX_QUEUE_SIZE);
	p->recv_queue_size = roundup_pow_of_two(p->recv_queue_size);
	p->max_nonsrq_conn_qp = ipoib_param_clamp("max_nonsrq_conn_qp", p->max_nonsrq_conn_qp,
						  0, 4096);
}
