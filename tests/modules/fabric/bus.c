// SPDX-License-Identifier: GPL-2.0
/* What stands for PCI: a bus whose devices can have virtual functions. */
#include <linux/pci.h>
#include <linux/platform_device.h>

#include "bus.h"

static int num_vf(struct device *dev)
{
	const u32 *vfs = dev_get_platdata(dev);

	return *vfs;
}

/* A bus_type, which newer kernels make const. */
static typeof(*platform_bus.bus) bus = {
	.name = "simfab",
	.num_vf = num_vf,
};

static struct device *get_parent(const struct simfab_config *config)
{
	if (!*config->parent)
		return get_device(&platform_bus);
	return bus_find_device_by_name(&pci_bus_type, NULL, config->parent);
}

/*
 * A page pool can hold the device for longer than this module is loaded, so its
 * release function must be elsewhere. A platform device's is.
 */
struct device *simfab_bus_add(const struct simfab_config *config)
{
	struct platform_device *pdev = platform_device_alloc(bus.name, PLATFORM_DEVID_NONE);
	int err;

	if (!pdev)
		return ERR_PTR(-ENOMEM);
	pdev->dev.parent = get_parent(config);
	pdev->dev.bus = &bus;
	err = (pdev->dev.parent ? 0 : -ENODEV) ?:
	      platform_device_add_data(pdev, &config->vfs, sizeof(config->vfs)) ?:
	      dev_set_name(&pdev->dev, "simfab-%s", config->name) ?:
	      device_add(&pdev->dev);
	put_device(pdev->dev.parent);
	if (!err)
		return &pdev->dev;
	platform_device_put(pdev);
	return ERR_PTR(err);
}

/* What consumers take for the adapter: a real PCI function, if it was given one. */
struct device *simfab_bus_visible(struct device *dev)
{
	return dev_is_pci(dev->parent) ? dev->parent : dev;
}

/* The caller still has its reference to put. */
void simfab_bus_del(struct device *dev)
{
	device_del(dev);
	dev->bus = NULL;
}

int simfab_bus_init(void)
{
	return bus_register(&bus);
}

void simfab_bus_exit(void)
{
	bus_unregister(&bus);
}
