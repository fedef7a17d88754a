// SPDX-License-Identifier: GPL-2.0
/*
 * Two nodes that both want a connection, under every order of their messages,
 * with loss and duplication.
 *
 * The driver's table and arbitration make the decisions. Around them is a model
 * of the IB CM: it repeats an unanswered REQ or REP, answers a repeated REP with
 * another RTU and a REP for a vanished ID with a REJ, and offers a repeated REQ
 * again once the ID that it made is gone. Every reachable world is visited.
 * From each, a calm network must lead to exactly one shared connection.
 */
#include <kunit/test.h>
#include <linux/jhash.h>
#include <linux/sched.h>

#include "fsm.h"

#define MAX_WORLDS	200000
#define HASH_SLOTS	BIT(19)

enum kind { REQ, REP, RTU, REJ_OF_REQ, REJ_OF_REP, NR_KINDS };

/* Handshake n is opened by node n and answered by the other. */
struct handshake {
	u8 active;
	u8 acceptor;
	u8 in_flight[NR_KINDS];
};

struct world {
	struct handshake shake[2];
	u8 losses_left;
	u8 repeats_left;
};

struct search {
	struct world *worlds;
	u32 *slots;
	unsigned int count;
	unsigned int winners[2];
	bool yielded;
};

static const struct ipoib_addr node_addr[2] = {
	{ .flags = IPOIB_FLAG_RC, .qpn = { 0, 0, 0x48 }, .gid = { 0xfe, 0x80, [15] = 9 } },
	{ .flags = 0, .qpn = { 0, 0, 0x49 }, .gid = { 0xfe, 0x80, [15] = 1 } },
};

static void send(struct handshake *shake, enum kind kind)
{
	shake->in_flight[kind]++;
}

static void feed(struct handshake *shake, bool active, enum ipoib_event event)
{
	u8 *state = active ? &shake->active : &shake->acceptor;
	struct ipoib_step step = ipoib_fsm_step(*state, event);

	*state = step.next;
	if (step.action == IPOIB_DO_REQ)
		send(shake, REQ);
	else if (step.action == IPOIB_DO_REP)
		send(shake, REP);
	else if (step.action == IPOIB_DO_RTU)
		send(shake, RTU);
	else if (step.action == IPOIB_DO_REJ)
		send(shake, active ? REJ_OF_REP : REJ_OF_REQ);
}

static bool awaits_rep(const struct handshake *shake)
{
	return shake->active == IPOIB_ST_REQ_SENT || shake->active == IPOIB_ST_ABANDONED;
}

static void offer_req(struct world *world, int n)
{
	struct handshake *theirs = &world->shake[n], *ours = &world->shake[!n];
	enum ipoib_verdict verdict;

	verdict = ipoib_fsm_arbitrate(IPOIB_SERVICE_RFC, ours->active == IPOIB_ST_REQ_SENT,
				      &node_addr[!n], &node_addr[n]);
	if (verdict == IPOIB_ACCEPT_AND_YIELD)
		feed(ours, true, IPOIB_EV_YIELD);
	theirs->acceptor = IPOIB_ST_REQ_RCVD;
	feed(theirs, false, verdict == IPOIB_REJECT ? IPOIB_EV_REFUSE : IPOIB_EV_ACCEPT);
}

static void deliver(struct world *world, int n, enum kind kind)
{
	struct handshake *shake = &world->shake[n];

	shake->in_flight[kind]--;
	switch (kind) {
	case REQ:
		if (shake->acceptor == IPOIB_ST_CLOSED)
			offer_req(world, n);
		break;
	case REP:
		if (awaits_rep(shake))
			feed(shake, true, IPOIB_EV_REP);
		else
			send(shake, shake->active == IPOIB_ST_ESTABLISHED ? RTU : REJ_OF_REP);
		break;
	case RTU:
		feed(shake, false, IPOIB_EV_RTU);
		break;
	case REJ_OF_REQ:
		/* Once there is a REP, the REJ of an earlier copy names the wrong ID. */
		if (awaits_rep(shake))
			feed(shake, true, IPOIB_EV_REJ);
		break;
	default:
		feed(shake, false, IPOIB_EV_REJ);
		break;
	}
}

static bool may_open(const struct world *world, int n)
{
	return world->shake[n].active == IPOIB_ST_IDLE &&
	       !ipoib_fsm_serves_us(world->shake[!n].acceptor, IPOIB_SERVICE_RFC, false);
}

/* Does the CM's timer for this message run? */
static bool is_unanswered(const struct handshake *shake, enum kind kind)
{
	return kind == REQ ? awaits_rep(shake) :
	       kind == REP && shake->acceptor == IPOIB_ST_REP_SENT;
}

/* One step of a calm network: deliveries first, then timers, then a fresh attempt. */
static bool calm_step(struct world *world)
{
	struct handshake *shake;
	int n, kind;

	for (n = 0; n < 2; n++)
		for (kind = 0; kind < NR_KINDS; kind++)
			if (world->shake[n].in_flight[kind]) {
				deliver(world, n, kind);
				return true;
			}
	for (n = 0; n < 2; n++)
		for (kind = REP; kind >= REQ; kind--)
			if (is_unanswered(&world->shake[n], kind)) {
				send(&world->shake[n], kind);
				return true;
			}
	for (n = 0; n < 2; n++) {
		shake = &world->shake[n];
		if (shake->active == IPOIB_ST_CLOSED && shake->acceptor == IPOIB_ST_CLOSED)
			shake->active = IPOIB_ST_IDLE;
		if (may_open(world, n)) {
			feed(shake, true, IPOIB_EV_OPEN);
			return true;
		}
	}
	return false;
}

static bool is_connected(const struct handshake *shake)
{
	return shake->active == IPOIB_ST_ESTABLISHED && shake->acceptor == IPOIB_ST_ESTABLISHED;
}

static bool is_gone(const struct handshake *shake)
{
	return shake->active == IPOIB_ST_IDLE && shake->acceptor == IPOIB_ST_CLOSED;
}

static void check_settles(struct kunit *test, struct search *search, const struct world *start)
{
	struct world world = *start;
	int steps = 0, winner;

	while (steps < 100 && calm_step(&world))
		steps++;
	winner = is_connected(&world.shake[1]);
	if (steps == 100 || !is_connected(&world.shake[winner]) || !is_gone(&world.shake[!winner]))
		KUNIT_FAIL_AND_ABORT(test, "from %*ph to %*ph in %d steps", (int)sizeof(world),
				     start, (int)sizeof(world), &world, steps);
	search->winners[winner]++;
	search->yielded |= start->shake[0].active == IPOIB_ST_ABANDONED;
	if (start->shake[1].active == IPOIB_ST_ABANDONED)
		KUNIT_FAIL_AND_ABORT(test, "the larger address yielded");
}

static void remember(struct kunit *test, struct search *search, const struct world *world)
{
	u32 slot = jhash(world, sizeof(*world), 0) % HASH_SLOTS;

	for (; search->slots[slot]; slot = (slot + 1) % HASH_SLOTS)
		if (!memcmp(&search->worlds[search->slots[slot] - 1], world, sizeof(*world)))
			return;
	if (search->count == MAX_WORLDS)
		KUNIT_FAIL_AND_ABORT(test, "too many worlds");
	search->worlds[search->count++] = *world;
	search->slots[slot] = search->count;
}

static void branch_on_message(struct kunit *test, struct search *search,
			      const struct world *world, int n, enum kind kind)
{
	bool in_flight = world->shake[n].in_flight[kind];
	struct world next;

	if (in_flight) {
		next = *world;
		deliver(&next, n, kind);
		remember(test, search, &next);
	}
	if (in_flight && world->losses_left) {
		next = *world;
		next.losses_left--;
		next.shake[n].in_flight[kind]--;
		remember(test, search, &next);
	}
	if (world->repeats_left && (in_flight || is_unanswered(&world->shake[n], kind))) {
		next = *world;
		next.repeats_left--;
		send(&next.shake[n], kind);
		remember(test, search, &next);
	}
}

static void branch(struct kunit *test, struct search *search, const struct world *world)
{
	struct world next;
	int n, kind;

	for (n = 0; n < 2; n++) {
		if (may_open(world, n)) {
			next = *world;
			feed(&next.shake[n], true, IPOIB_EV_OPEN);
			remember(test, search, &next);
		}
		for (kind = 0; kind < NR_KINDS; kind++)
			branch_on_message(test, search, world, n, kind);
	}
}

static void explore(struct kunit *test, u8 losses, u8 repeats)
{
	const struct handshake fresh = { .active = IPOIB_ST_IDLE, .acceptor = IPOIB_ST_CLOSED };
	const struct world start = { { fresh, fresh }, losses, repeats };
	struct search search = {
		.worlds	= kunit_kmalloc_array(test, MAX_WORLDS, sizeof(start), GFP_KERNEL),
		.slots	= kunit_kcalloc(test, HASH_SLOTS, sizeof(u32), GFP_KERNEL),
	};
	unsigned int i;

	KUNIT_ASSERT_TRUE(test, search.worlds && search.slots);
	remember(test, &search, &start);
	for (i = 0; i < search.count; i++) {
		check_settles(test, &search, &search.worlds[i]);
		branch(test, &search, &search.worlds[i]);
		cond_resched();
	}

	kunit_info(test, "%u worlds\n", search.count);
	KUNIT_EXPECT_TRUE(test, search.yielded);
	KUNIT_EXPECT_GT(test, search.winners[0], 0);
	KUNIT_EXPECT_GT(test, search.winners[1], 0);
}

static void every_order(struct kunit *test)
{
	explore(test, 0, 0);
}

static void every_order_with_loss_and_duplication(struct kunit *test)
{
	explore(test, 3, 3);
}

static struct kunit_case crossing_cases[] = {
	KUNIT_CASE(every_order),
	KUNIT_CASE(every_order_with_loss_and_duplication),
	{}
};

static struct kunit_suite crossing_suite = { .name = "crossing", .test_cases = crossing_cases };

kunit_test_suite(crossing_suite);
