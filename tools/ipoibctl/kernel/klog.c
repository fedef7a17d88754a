// SPDX-License-Identifier: GPL-2.0
/* Reads the kernel's messages about IPoIB, the RDMA stack and the HCAs. */
#include "kernel/klog.h"

#include <string.h>
#include <sys/klog.h>

#include "kernel/iface.h"
#include "lib/compiler.h"
#include "lib/error.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "lib/value.h"

#define SYSLOG_ACTION_READ_ALL		3
#define SYSLOG_ACTION_SIZE_BUFFER	10
#define MAX_LINES			1000

static const char *const topics[] = {
	"ipoib", "infiniband", "ib_", "rdma", "mlx", "mthca", "hfi1", "qib", "neighbor table",
};

static bool is_relevant(const char *line, const struct iface *list)
{
	const struct iface *iface;

	for (size_t i = 0; i < ARRAY_SIZE(topics); i++)
		if (strcasestr(line, topics[i]))
			return true;
	for_each_chosen(iface, list)
		if (strstr(line, iface->name))
			return true;
	return false;
}

/* The text needs more room than the log buffer, because each line gains a timestamp. */
static char *read_log(void)
{
	int size = klogctl(SYSLOG_ACTION_SIZE_BUFFER, NULL, 0);
	char *text = size < 0 ? NULL : allocate(2 * (size_t)size + 1);

	if (text && klogctl(SYSLOG_ACTION_READ_ALL, text, 2 * size) >= 0)
		return text;
	defer_error("cannot read the kernel log: %m");
	return NULL;
}

/* Returns an array of the latest relevant lines, without their "<level>" prefix. */
struct json_object *read_kernel_log(const struct iface *list)
{
	struct json_object *lines = new_array();
	char *text = read_log(), *line;

	while ((line = next_line(&text))) {
		const char *level_end = strchr(line, '>');

		if (is_relevant(line, list))
			append_item(lines, new_text(level_end ? level_end + 1 : line));
	}
	if (count_items(lines) > MAX_LINES)
		json_object_array_del_idx(lines, 0, count_items(lines) - MAX_LINES);
	return lines;
}
