# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Timers of a minute and more, in a guest that skips idle time.

# MC-9: an idle send-only group is left. The broadcast group never is.
idle_group() {
	local mgid=ff12:401b:ffff:0000:0000:0000:0f01:0203

	pair datagram
	on b join_group 239.1.2.3
	reach a 239.1.2.3
	pause 90
	expect sa_requests a Delete MCMemberRecord "mgid=$mgid" -eq 0
	within 60 is sa_requests a Delete MCMemberRecord "mgid=$mgid" -eq 1
	expect sa_requests '*' Delete MCMemberRecord ':ffff:ffff ' -eq 0
	expect sa_requests b Delete MCMemberRecord "mgid=$mgid" -eq 0
	reach a 239.1.2.3
}
scenario idle-send-only-group checked guest=icount limit=300 -- idle_group

# CM-8, CM-9: an idle connection outlasts stock's 90 s, then closes. Both sides
# time out together, so their DREQs cross.
idle_connection() {
	pair connected
	connect_hosts a b
	eventually is counter a rc_qps -eq 1
	rule hold '*' DREQ
	pause 120
	expect cm_messages '*' '*' DREQ fate=held -eq 0
	within 200 is cm_messages a b DREQ fate=held -ge 1
	within 100 is cm_messages b a DREQ fate=held -ge 1
	rule release
	eventually is counter a rc_qps -eq 0
	eventually is counter b rc_qps -eq 0
	connect_hosts a b
}
scenario idle-connection checked guest=icount limit=500 -- idle_connection
