/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMFAB_SRIOV_H
#define SIMFAB_SRIOV_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops simfab_sriov_ops;

#endif
