# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The checks on the ConnectX model: stock runs on it, with none of our driver.

stock_enhanced() {
	host a stock datagram profile=connectx
	host b stock datagram profile=connectx
	subnet_up
	expect driver_name a = 'mlx5_core[ib_ipoib]'
	exchange a b 2044 512
	expect counter a ud_tx_lso -gt 0
	expect counter b ud_tx_lso -gt 0
	refused 'Invalid argument' set_sysfs a mode connected
}
scenario model-stock-enhanced main modules=connectx -- stock_enhanced

# Hosts of different kinds share the subnet.
stock_over_verbs() {
	host a stock "$1" profile=connectx enhanced=0
	host b stock "$1" profile=mlx4
	subnet_up
	expect driver_name a = ib_ipoib
	exchange a b "$2" 512
	expect counter a "$3" -gt 0
}
scenario model-stock-datagram modules=connectx -- stock_over_verbs datagram 2044 ud_tx_lso
scenario model-stock-connected main modules=connectx -- stock_over_verbs connected 65520 rc_tx_bytes
