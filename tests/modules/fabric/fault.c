// SPDX-License-Identifier: GPL-2.0
/*
 * Faults on demand: rules for management messages, and loss and damage of data.
 * Documentation/dev/fabric.rst gives the commands. All state is under the fabric lock.
 */
#include "engine.h"
#include "fault.h"
#include "frame.h"
#include "message.h"
#include "receive.h"

#define UNLIMITED	UINT_MAX
/* The first byte of the GUIDs that a port can stand in for. */
#define INVENTED_GUID	0x77

enum action {
	ACTION_HOLD,
	ACTION_DELAY,
	ACTION_DROP,
	ACTION_DUPLICATE,
	ACTION_REFUSE,
	ACTION_REFUSE_REVERSIBLE,
	ACTION_HOP_LIMIT,
	ACTION_CACHED_LID,
	ACTION_DEFAULT_PKEY,
	ACTION_STAND_IN,
	ACTION_SEND,
};

static const char * const commands[] = {
	[ACTION_HOLD] = "hold",
	[ACTION_DELAY] = "delay",
	[ACTION_DROP] = "drop",
	[ACTION_DUPLICATE] = "duplicate",
	[ACTION_REFUSE] = "refuse",
	[ACTION_REFUSE_REVERSIBLE] = "refuse_reversible",
	[ACTION_HOP_LIMIT] = "hop_limit",
	[ACTION_CACHED_LID] = "cached_lid",
	[ACTION_DEFAULT_PKEY] = "default_pkey",
	[ACTION_STAND_IN] = "stand_in",
};

static const char * const fates[] = {
	[ACTION_HOLD] = "held",
	[ACTION_DELAY] = "delayed",
	[ACTION_DROP] = "dropped",
	[ACTION_DUPLICATE] = "duplicated",
	[ACTION_REFUSE] = "refused",
	[ACTION_REFUSE_REVERSIBLE] = "refused",
	[ACTION_SEND] = "sent",
};

/**
 * struct rule - what to do with some messages
 * @node: in @rules
 * @action: what to do
 * @adapter: whose messages, or NULL for everyone's
 * @kinds: a bit for each enum simfab_message that it applies to
 * @left: how many more times, or %UNLIMITED
 * @delay_ms: for %ACTION_DELAY
 * @hop_limit: for %ACTION_HOP_LIMIT
 * @lid: for %ACTION_CACHED_LID
 * @argument: the word after the adapter, for display
 */
struct rule {
	struct list_head node;
	enum action action;
	const struct simfab_adapter *adapter;
	unsigned long kinds;
	unsigned int left;
	u32 delay_ms;
	u8 hop_limit;
	u16 lid;
	char argument[12];
};

/* @due is 0 for a message that waits to be released. */
struct held_message {
	struct list_head node;
	struct simfab_port *port;
	enum simfab_message kind;
	ktime_t due;
	struct simfab_packet pkt;
	struct ib_mad mad;
};

static LIST_HEAD(rules);
static LIST_HEAD(held);

static bool covers(const struct simfab_adapter *pattern, const struct simfab_adapter *adapter)
{
	return !pattern || pattern == adapter;
}

static void rule_delete(struct rule *rule)
{
	list_del(&rule->node);
	kfree(rule);
}

/* Use up the first rule that matches, and return a copy of it. */
static struct rule choose_rule(const struct simfab_adapter *from, enum simfab_message kind,
			       const struct simfab_packet *pkt)
{
	struct rule *rule, chosen = { .action = ACTION_SEND };

	list_for_each_entry(rule, &rules, node) {
		if (!covers(rule->adapter, from) || !(rule->kinds & BIT(kind)))
			continue;
		if (rule->action == ACTION_REFUSE_REVERSIBLE &&
		    !simfab_path_query_is_reversible(pkt))
			continue;
		chosen = *rule;
		if (rule->left != UNLIMITED && !--rule->left)
			rule_delete(rule);
		break;
	}
	return chosen;
}

static void rewrite_path(struct simfab_port *port, struct simfab_packet *pkt)
{
	struct simfab_path_record *path = simfab_path_reply(pkt);
	struct simfab_port *to = path ? simfab_destination(port, pkt) : NULL;
	struct rule *rule;

	if (!to)
		return;
	list_for_each_entry_reverse(rule, &rules, node) {
		if (!covers(rule->adapter, simfab_port_adapter(to)))
			continue;
		if (rule->action == ACTION_HOP_LIMIT)
			path->hop_limit = rule->hop_limit;
		if (rule->action == ACTION_CACHED_LID)
			path->dlid = cpu_to_be16(rule->lid);
	}
}

static void rewrite_request(const struct simfab_adapter *from, enum simfab_message kind,
			    struct simfab_packet *pkt)
{
	u8 *target = simfab_message_target(kind, pkt);
	struct rule *rule;

	list_for_each_entry(rule, &rules, node) {
		if (rule->action == ACTION_DEFAULT_PKEY && covers(rule->adapter, from) &&
		    kind <= SIMFAB_MSG_OTHER_CM)
			pkt->pkey = IB_DEFAULT_PKEY_FULL;
		if (rule->action == ACTION_STAND_IN && target && target[8] == INVENTED_GUID)
			memcpy(target + 8, rule->adapter->node.ports[1].guids, sizeof(__be64));
	}
}

static void end_message(struct held_message *message, bool deliver)
{
	if (deliver)
		simfab_launch(message->port, &message->pkt);
	list_del(&message->node);
	kfree(message);
}

/* Runs on every tick while any message is being delayed. */
static void deliver_due(struct work_struct *work)
{
	unsigned long flags = simfab_lock();
	struct held_message *message, *next;

	list_for_each_entry_safe(message, next, &held, node) {
		if (!message->due)
			continue;
		if (ktime_before(ktime_get(), message->due))
			schedule_delayed_work(to_delayed_work(work), 1);
		else
			end_message(message, true);
	}
	simfab_engine_kick();
	simfab_unlock(flags);
}

static DECLARE_DELAYED_WORK(delay_work, deliver_due);

/* Keep a message for @delay_ms, or with 0 until it is released. */
static void hold(struct simfab_port *port, enum simfab_message kind,
		 const struct simfab_packet *pkt, u32 delay_ms)
{
	struct held_message *message = kmalloc(sizeof(*message), GFP_ATOMIC);

	if (!message)
		return;
	message->port = port;
	message->kind = kind;
	message->due = delay_ms ? ktime_add_ms(ktime_get(), delay_ms) : 0;
	message->mad = *(const struct ib_mad *)pkt->data;
	message->pkt = *pkt;
	message->pkt.data = &message->mad;
	list_add_tail(&message->node, &held);
	if (delay_ms)
		schedule_delayed_work(&delay_work, 1);
}

/* Log a packet from QP0 or QP1, and send it as the rules say. */
void simfab_fault_send_mad(struct simfab_port *port, struct simfab_packet *pkt)
{
	enum simfab_message kind = simfab_message_classify(pkt);
	struct simfab_adapter *from = simfab_port_adapter(port);
	struct rule rule = choose_rule(from, kind, pkt);

	simfab_assert_locked();
	rewrite_path(port, pkt);
	if (kind != SIMFAB_MSG_NONE)
		simfab_message_observe(port, kind, pkt, fates[rule.action]);
	rewrite_request(from, kind, pkt);

	switch (rule.action) {
	case ACTION_HOLD:
	case ACTION_DELAY:
		hold(port, kind, pkt, rule.delay_ms);
		break;
	case ACTION_REFUSE:
	case ACTION_REFUSE_REVERSIBLE:
		simfab_message_refuse(kind, pkt);
		simfab_receive(port, pkt);
		break;
	case ACTION_DUPLICATE:
		simfab_launch(port, pkt);
		fallthrough;
	case ACTION_SEND:
		simfab_launch(port, pkt);
		break;
	default:
		break;
	}
}

void simfab_fault_damage(struct simfab_jack *jack, struct simfab_packet *pkt)
{
	struct simfab_frame frame;

	simfab_assert_locked();
	if (!jack->damage || !simfab_frame_unwrap(&frame, pkt->data, pkt->len) ||
	    !simfab_frame_has_payload(&frame))
		return;
	frame.l4[frame.l4_len - 1] ^= 0xff;
	pkt->summed = false;
	jack->damage--;
}

bool simfab_fault_loses(struct simfab_jack *jack)
{
	simfab_assert_locked();
	return jack->loss && !(prandom_u32_state(&jack->dice) % jack->loss);
}

static void end_holding(const struct simfab_adapter *adapter, unsigned long kinds, bool deliver)
{
	struct held_message *message, *next;

	list_for_each_entry_safe(message, next, &held, node)
		if (covers(adapter, simfab_port_adapter(message->port)) &&
		    (kinds & BIT(message->kind)))
			end_message(message, deliver);
}

static void release(const struct simfab_adapter *adapter, unsigned long kinds)
{
	struct rule *rule, *next;

	list_for_each_entry_safe(rule, next, &rules, node)
		if (rule->action == ACTION_HOLD && covers(adapter, rule->adapter) &&
		    !(rule->kinds & ~kinds))
			rule_delete(rule);
	end_holding(adapter, kinds, true);
	simfab_engine_kick();
}

/* Delete the rules and the held messages of @adapter, or all of them if it is NULL. */
void simfab_fault_forget(const struct simfab_adapter *adapter)
{
	struct rule *rule, *next;

	simfab_assert_locked();
	list_for_each_entry_safe(rule, next, &rules, node)
		if (covers(adapter, rule->adapter))
			rule_delete(rule);
	end_holding(adapter, ULONG_MAX, false);
}

/* There are no more adapters. */
void simfab_fault_exit(void)
{
	cancel_delayed_work_sync(&delay_work);
}

static int parse_kinds(struct rule *rule, const char *count)
{
	rule->kinds = simfab_message_mask(rule->argument);
	if (*count && strcmp(count, "all") && kstrtouint(count, 0, &rule->left))
		return -EINVAL;
	if (rule->action == ACTION_REFUSE && !simfab_message_can_refuse(rule->kinds))
		return -EINVAL;
	return rule->kinds && rule->left ? 0 : -EINVAL;
}

static int parse_arguments(struct rule *rule, int words, const char *fourth, const char *fifth)
{
	switch (rule->action) {
	case ACTION_REFUSE_REVERSIBLE:
		rule->kinds = BIT(SIMFAB_MSG_PATH);
		return words == 2 ? 0 : -EINVAL;
	case ACTION_DEFAULT_PKEY:
		return words == 2 ? 0 : -EINVAL;
	case ACTION_STAND_IN:
		return words == 2 && rule->adapter ? 0 : -EINVAL;
	case ACTION_HOP_LIMIT:
		return words == 3 && !kstrtou8(rule->argument, 0, &rule->hop_limit) ? 0 : -EINVAL;
	case ACTION_CACHED_LID:
		return words == 3 && !kstrtou16(rule->argument, 0, &rule->lid) ? 0 : -EINVAL;
	case ACTION_DELAY:
		if (words > 5 || kstrtou32(fourth, 0, &rule->delay_ms) || !rule->delay_ms)
			return -EINVAL;
		return parse_kinds(rule, fifth);
	default:
		return words <= 4 ? parse_kinds(rule, fourth) : -EINVAL;
	}
}

int simfab_fault_command(const char *line)
{
	char command[24] = "", from[SIMFAB_NAME_SIZE] = "*";
	char fourth[12] = "", fifth[12] = "", extra[2];
	struct rule parsed = { .left = UNLIMITED }, *rule;
	int words, action;

	simfab_assert_locked();
	words = sscanf(line, "%23s %15s %11s %11s %11s %1s",
		       command, from, parsed.argument, fourth, fifth, extra);
	if (strcmp(from, "*")) {
		parsed.adapter = simfab_adapter_by_name(from);
		if (!parsed.adapter)
			return -ENODEV;
	}
	if (!strcmp(command, "clear") && words == 1) {
		simfab_fault_forget(NULL);
		return 0;
	}
	if (!strcmp(command, "release") && words <= 3) {
		unsigned long kinds = words == 3 ? simfab_message_mask(parsed.argument) : ULONG_MAX;

		if (!kinds)
			return -EINVAL;
		release(parsed.adapter, kinds);
		return 0;
	}

	action = match_string(commands, ARRAY_SIZE(commands), command);
	if (action < 0)
		return -EINVAL;
	parsed.action = action;
	if (parse_arguments(&parsed, words, fourth, fifth))
		return -EINVAL;
	rule = kmemdup(&parsed, sizeof(parsed), GFP_ATOMIC);
	if (!rule)
		return -ENOMEM;
	list_add_tail(&rule->node, &rules);
	return 0;
}

void simfab_fault_show(struct seq_file *m)
{
	struct rule *rule;

	simfab_assert_locked();
	list_for_each_entry(rule, &rules, node) {
		seq_printf(m, "%s %s", commands[rule->action],
			   rule->adapter ? rule->adapter->config.name : "*");
		if (*rule->argument)
			seq_printf(m, " %s", rule->argument);
		if (rule->delay_ms)
			seq_printf(m, " %u", rule->delay_ms);
		if (rule->left != UNLIMITED)
			seq_printf(m, " %u", rule->left);
		seq_putc(m, '\n');
	}
}
