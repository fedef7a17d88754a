// SPDX-License-Identifier: GPL-2.0
/*
 * The switches and routers, and the cables between them. Commands are
 * serialised by the caller, and the table changes under the fabric lock.
 */
#include "lock.h"
#include "profile.h"
#include "router.h"
#include "topology.h"

#define MAX_BOXES	8
#define GUID_BASE	0x0002c90100000000ULL
#define GUID_STEP	0x10

/**
 * struct box - a switch or a router
 * @name: its name
 * @sw: the switch, or NULL
 * @router: the router, if it is not a switch
 * @cables: entries of @near and @far
 * @near: its own end of each cable that it was added with
 * @far: the other end, on an earlier switch
 */
static struct box {
	char name[SIMFAB_NAME_SIZE];
	struct simfab_switch *sw;
	struct simfab_router router;
	int cables;
	struct simfab_port *near[2];
	struct simfab_port *far[2];
} boxes[MAX_BOXES];
static int num_boxes;
static u64 boxes_made;

static struct box *find_box(const char *name)
{
	int i;

	for (i = 0; i < num_boxes; i++)
		if (!strcmp(boxes[i].name, name))
			return &boxes[i];
	return NULL;
}

struct simfab_switch *simfab_topology_switch(const char *name)
{
	const struct box *box = find_box(name);

	return box ? box->sw : NULL;
}

static void remove_cables(struct box *box)
{
	while (box->cables)
		simfab_switch_release_port(box->far[--box->cables]);
}

static int add_cable(struct box *box, const char *to)
{
	struct simfab_switch *sw = simfab_topology_switch(to);
	int i = box->cables;

	if (!sw)
		return -ENODEV;
	box->far[i] = simfab_switch_claim_port(sw);
	if (!box->far[i])
		return -ENOSPC;
	box->near[i] = box->sw ? simfab_switch_claim_port(box->sw) : &box->router.ports[i + 1];
	box->cables++;
	return 0;
}

static int connect_box(struct box *box, char to[][SIMFAB_NAME_SIZE], int cables)
{
	unsigned long flags = simfab_lock();
	int i, err = 0;

	for (i = 0; !err && i < cables; i++)
		err = add_cable(box, to[i]);
	if (err)
		remove_cables(box);
	else
		num_boxes++;
	for (i = 0; i < box->cables; i++)
		simfab_port_plug(box->near[i], box->far[i]);
	simfab_unlock(flags);
	return err;
}

static int add_box(const char *name, bool router, char to[][SIMFAB_NAME_SIZE], int cables)
{
	u64 guid = GUID_BASE + boxes_made++ * GUID_STEP;
	struct box *box;
	int err;

	if (find_box(name))
		return -EEXIST;
	if (num_boxes == MAX_BOXES)
		return -ENOSPC;
	box = &boxes[num_boxes];
	strscpy(box->name, name, sizeof(box->name));
	box->sw = router ? NULL : simfab_switch_create(box->name, guid);
	if (router)
		simfab_router_init(&box->router, box->name, guid);
	else if (!box->sw)
		return -ENOMEM;
	err = connect_box(box, to, cables);
	if (err)
		simfab_switch_destroy(box->sw);
	return err;
}

/* Whether any switch but the first has a cable that is an adapter's. */
static bool has_adapters(void)
{
	int i, j, cables = 0;

	for (i = 1; i < num_boxes; i++) {
		if (boxes[i].sw)
			cables += simfab_switch_cables(boxes[i].sw) - boxes[i].cables;
		for (j = 0; j < boxes[i].cables; j++)
			cables -= boxes[i].far[j]->node->name != boxes[0].name;
	}
	return cables;
}

static void remove_boxes(int keep)
{
	while (num_boxes > keep) {
		unsigned long flags = simfab_lock();
		struct box *box = &boxes[--num_boxes];

		remove_cables(box);
		simfab_unlock(flags);
		simfab_switch_destroy(box->sw);
	}
}

/* Cut or restore the cable that @name was added with towards the switch @to. */
static int set_cable(const char *name, const char *to, bool plugged)
{
	const struct box *box = find_box(name);
	unsigned long flags;
	int i;

	for (i = 0; box && i < box->cables; i++) {
		if (strcmp(box->far[i]->node->name, to))
			continue;
		flags = simfab_lock();
		if (plugged)
			simfab_port_plug(box->near[i], box->far[i]);
		else
			simfab_port_unplug(box->near[i]);
		simfab_unlock(flags);
		return 0;
	}
	return -ENODEV;
}

/*
 * Take "switch NAME [SWITCH [SWITCH]]", "router NAME SWITCH SWITCH", "cut NAME SWITCH",
 * "restore NAME SWITCH" or "clear".
 */
int simfab_topology_command(const char *line)
{
	char command[8] = "", name[SIMFAB_NAME_SIZE + 1] = "", to[2][SIMFAB_NAME_SIZE], extra;
	int words = sscanf(line, "%7s %16s %15s %15s %c", command, name, to[0], to[1], &extra);

	if (!strcmp(line, "clear")) {
		if (has_adapters())
			return -EBUSY;
		remove_boxes(1);
		return 0;
	}
	if (!simfab_name_is_valid(name) || (words == 4 && !strcmp(to[0], to[1])))
		return -EINVAL;
	if (!strcmp(command, "switch") && words <= 4)
		return add_box(name, false, to, words - 2);
	if (!strcmp(command, "router") && words == 4)
		return add_box(name, true, to, 2);
	if (!strcmp(command, "cut") && words == 3)
		return set_cable(name, to[0], false);
	if (!strcmp(command, "restore") && words == 3)
		return set_cable(name, to[0], true);
	return -EINVAL;
}

void simfab_topology_show(struct seq_file *m)
{
	const struct box *box;
	int i;

	for (box = boxes; box < boxes + num_boxes; box++) {
		seq_printf(m, "%s %s", box->sw ? "switch" : "router", box->name);
		for (i = 0; i < box->cables; i++)
			seq_printf(m, " %s%s", box->far[i]->node->name,
				   box->near[i]->peer ? "" : "(cut)");
		seq_putc(m, '\n');
	}
}

int simfab_topology_init(void)
{
	return add_box(SIMFAB_FIRST_SWITCH, false, NULL, 0);
}

/* The adapters have gone. */
void simfab_topology_exit(void)
{
	remove_boxes(0);
}
