# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Prometheus's node exporter.

metric() { awk -v name="$1" '$1 == name { printf "%.0f\n", $2 }' /tmp/metrics; }

# scrape HOST ADDRESS
scrape() {
	local collector

	on "$1" wget -q -O /tmp/metrics "http://$2:9100/metrics"
	for collector in arp ethtool netclass netdev; do
		expect metric "node_scrape_collector_success{collector=\"$collector\"}" = 1
	done
	expect metric 'promhttp_metric_handler_errors_total{cause="gathering"}' = 0
}

node_exporter() {
	local changes name ib0='{device="ib0"}'

	node "$1" datagram rate=4xEDR
	prometheus-node-exporter --log.level=error --collector.disable-defaults \
		--collector.{arp,ethtool,netclass,netdev} &
	within 100 listening n 9100
	answers "${IP4[b]}" 2044
	scrape b "${IP4[n]}"
	expect metric "node_network_up$ib0" = 1
	expect metric "node_network_protocol_type$ib0" = 32
	expect metric "node_network_speed_bytes$ib0" = 12500000000
	expect metric "node_arp_entries$ib0" = 1
	expect count_lines /tmp/metrics 'node_ethtool_info{*device="ib0",driver="ib_ipoib"*' -eq 1
	for name in network_{receive,transmit} ethtool_{received,transmitted}; do
		expect metric "node_${name}_bytes_total$ib0" -ge 2044
	done
	for name in receive transmit; do
		expect metric "node_network_${name}_errs_total$ib0" = 0
	done

	get changes metric "node_network_carrier_changes_total$ib0"
	adapter n cable 0
	eventually is sysfs n carrier -eq 0
	scrape n 127.0.0.1
	expect metric "node_network_carrier$ib0" = 0
	expect metric "node_network_carrier_changes_total$ib0" = $((changes + 1))
}

for driver in stock ours; do
	scenario "node-exporter-$driver" slow systemd modules=real limit=300 -- node_exporter "$driver"
done

served() { on b wget -q -O /tmp/metrics "http://${IP4[n]}:9100/metrics" && is metric "$1" = "$2"; }

# Our timer writes a file, and the exporter serves it.
textfile() {
	local unit

	node ours connected
	answers "${IP4[b]}" 2044
	for unit in ipoibctl-metrics.{service,timer}; do
		configure "/run/systemd/system/$unit" <"/tools/monitoring/$unit"
	done
	configure /etc/default/ipoibctl-metrics <<<'OPTIONS=--rate 400 --per-peer'
	systemctl daemon-reload
	start_service prometheus-node-exporter
	start_service ipoibctl-metrics.timer
	within 200 listening n 9100
	within 200 served 'ipoib_finding{check="slow-link",device="ib0",severity="critical"}' 1
	expect metric node_textfile_scrape_error = 0
	expect metric 'ipoib_subnet_manager_up{device="ib0"}' = 1
	expect metric 'ipoib_peers{device="ib0",transport="rc"}' = 1
	expect metric ipoib_read_errors = 0
	set_sysfs n mode datagram
	within 200 served 'ipoib_peers{device="ib0",transport="ud"}' 1
	expect systemctl show -P Result ipoibctl-metrics = success
}
scenario node-exporter-textfile slow systemd modules=real limit=900 -- textfile
