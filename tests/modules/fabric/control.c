// SPDX-License-Identifier: GPL-2.0
/* The debugfs files that tests use. Documentation/dev/fabric.rst describes them. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "control.h"
#include "engine.h"
#include "fault.h"
#include "files.h"
#include "frame.h"
#include "frontend.h"
#include "memory.h"
#include "message.h"
#include "topology.h"

#define LINE_SIZE	256

/* Serialises adding and removing adapters, switches and routers. */
static DEFINE_MUTEX(topology_mutex);
static struct dentry *top_dir, *adapters_dir;

static int add_store(struct simfab_port *unused, char *line)
{
	return PTR_ERR_OR_ZERO(simfab_add(line));
}

static int remove_store(struct simfab_port *unused, char *line)
{
	return simfab_remove(line);
}

static void topology_show(struct simfab_port *unused, struct seq_file *m)
{
	simfab_topology_show(m);
}

static int topology_store(struct simfab_port *unused, char *line)
{
	int err;

	mutex_lock(&topology_mutex);
	err = simfab_topology_command(line);
	mutex_unlock(&topology_mutex);
	return err;
}

static void violations_show(struct simfab_port *unused, struct seq_file *m)
{
	simfab_violations_show(m);
}

static int violations_store(struct simfab_port *unused, char *line)
{
	simfab_violations_clear();
	return 0;
}

static void cm_log_show(struct simfab_port *unused, struct seq_file *m)
{
	simfab_log_show(&simfab_cm_log, m);
}

static int cm_log_store(struct simfab_port *unused, char *line)
{
	simfab_log_clear(&simfab_cm_log);
	return 0;
}

static void sa_log_show(struct simfab_port *unused, struct seq_file *m)
{
	simfab_log_show(&simfab_sa_log, m);
}

static int sa_log_store(struct simfab_port *unused, char *line)
{
	simfab_log_clear(&simfab_sa_log);
	return 0;
}

static void rules_show(struct simfab_port *unused, struct seq_file *m)
{
	simfab_fault_show(m);
}

static int rules_store(struct simfab_port *unused, char *line)
{
	return simfab_fault_command(line);
}

static void timing_show(struct simfab_port *unused, struct seq_file *m)
{
	seq_printf(m, "%d\n", simfab_timing_get());
}

static int timing_store(struct simfab_port *unused, char *line)
{
	bool on;

	if (kstrtobool(line, &on))
		return -EINVAL;
	simfab_timing_set(on);
	return 0;
}

static void sim_ns_show(struct simfab_port *unused, struct seq_file *m)
{
	seq_printf(m, "%llu\n", simfab_timing_ns());
}

static int pace_store(struct simfab_port *unused, char *line)
{
	u32 latency_ns = 0, mbit = 0;

	if (strcmp(line, "off") &&
	    (sscanf(line, "%u %u", &latency_ns, &mbit) != 2 || latency_ns < NSEC_PER_USEC || !mbit))
		return -EINVAL;
	simfab_engine_pace(latency_ns, mbit);
	return 0;
}

static void memory_show(struct simfab_port *unused, struct seq_file *m)
{
	simfab_memory_show(m);
}

static const struct simfab_file top_files[] = {
	{ "add", NULL, add_store, .sleeps = true },
	{ "remove", NULL, remove_store, .sleeps = true },
	{ "topology", topology_show, topology_store, .sleeps = true },
	{ "violations", violations_show, violations_store },
	{ "cm_log", cm_log_show, cm_log_store },
	{ "sa_log", sa_log_show, sa_log_store },
	{ "rules", rules_show, rules_store },
	{ "timing", timing_show, timing_store, .sleeps = true },
	{ "sim_ns", sim_ns_show },
	{ "pace", NULL, pace_store },
	{ "memory", memory_show },
	{}
};

/* A file's inode points to its simfab_file, and its directory's to the port. */
static struct simfab_port *file_port(const struct file *file)
{
	return d_inode(file->f_path.dentry->d_parent)->i_private;
}

static int control_show(struct seq_file *m, void *unused)
{
	const struct simfab_file *control = m->private;
	unsigned long flags;

	if (!control->show)
		return -EINVAL;
	flags = simfab_lock();
	control->show(file_port(m->file), m);
	simfab_unlock(flags);
	return 0;
}

static int control_open(struct inode *inode, struct file *file)
{
	return single_open(file, control_show, inode->i_private);
}

static int store(const struct simfab_file *control, struct simfab_port *port, char *line)
{
	unsigned long flags;
	int err;

	if (control->sleeps)
		return control->store(port, line);
	flags = simfab_lock();
	err = control->store(port, line);
	simfab_unlock(flags);
	return err;
}

static const struct simfab_file *find_file(const struct simfab_file *file, const char *name)
{
	for (; file->name; file++)
		if (file->store && !strcmp(file->name, name))
			return file;
	return NULL;
}

/* Write to the file @name of @port, of its adapter, or at the top. For self-tests. */
int simfab_store(struct simfab_port *port, const char *name, char *line)
{
	const struct simfab_file *file = find_file(simfab_port_files, name) ?:
					 find_file(simfab_adapter_files, name) ?:
					 find_file(top_files, name);

	return file ? store(file, port, line) : -ENOENT;
}
EXPORT_SYMBOL_GPL(simfab_store);

static ssize_t control_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	const struct simfab_file *control = file_inode(file)->i_private;
	char line[LINE_SIZE] = "";

	if (!control->store || len >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, buf, len))
		return -EFAULT;
	return store(control, file_port(file), strim(line)) ?: len;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.read = seq_read,
	.write = control_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static void create_files(struct dentry *dir, const struct simfab_file *file)
{
	for (; file->name; file++)
		debugfs_create_file(file->name, (file->show ? 0400 : 0) | (file->store ? 0200 : 0),
				    dir, (void *)file, &control_fops);
}

static struct dentry *create_port_dir(const char *name, struct dentry *parent,
				      struct simfab_port *port)
{
	struct dentry *dir = debugfs_create_dir(name, parent);

	if (!IS_ERR(dir))
		d_inode(dir)->i_private = port;
	create_files(dir, simfab_port_files);
	return dir;
}

static void create_adapter_dir(struct simfab_adapter *adapter)
{
	adapter->dir = create_port_dir(adapter->config.name, adapters_dir, &adapter->ports[1]);
	create_files(adapter->dir, simfab_adapter_files);
	if (adapter->frontend)
		create_files(adapter->dir, adapter->frontend->files);
	if (adapter->config.ports > 1)
		create_port_dir("port2", adapter->dir, &adapter->ports[2]);
}

struct simfab_adapter *simfab_add(char *line)
{
	struct simfab_adapter *adapter;

	mutex_lock(&topology_mutex);
	adapter = simfab_adapter_add(line);
	if (!IS_ERR(adapter))
		create_adapter_dir(adapter);
	mutex_unlock(&topology_mutex);
	return adapter;
}
EXPORT_SYMBOL_GPL(simfab_add);

/* Remove the adapter @name, or with NULL any one adapter. */
int simfab_remove(const char *name)
{
	struct simfab_adapter *adapter;
	unsigned long flags;
	int err = -ENODEV;

	mutex_lock(&topology_mutex);
	flags = simfab_lock();
	adapter = simfab_adapter_by_name(name);
	simfab_unlock(flags);
	if (adapter) {
		debugfs_remove(adapter->dir);
		err = simfab_adapter_remove(adapter);
	}
	mutex_unlock(&topology_mutex);
	return err;
}
EXPORT_SYMBOL_GPL(simfab_remove);

void simfab_control_init(void)
{
	mutex_lock(&topology_mutex);
	top_dir = debugfs_create_dir("simfab", NULL);
	create_files(top_dir, top_files);
	adapters_dir = debugfs_create_dir("adapters", top_dir);
	debugfs_create_bool("wire_check", 0600, top_dir, &simfab_wire_check);
	mutex_unlock(&topology_mutex);
}

/* Undo all that the files have done. An open file pins the module, so none is in use. */
void simfab_control_exit(void)
{
	unsigned long flags;

	while (simfab_remove(NULL) != -ENODEV)
		cond_resched();
	debugfs_remove(top_dir);
	simfab_fault_exit();

	flags = simfab_lock();
	simfab_fault_forget(NULL);
	simfab_log_clear(&simfab_cm_log);
	simfab_log_clear(&simfab_sa_log);
	simfab_violations_clear();
	simfab_unlock(flags);
}
