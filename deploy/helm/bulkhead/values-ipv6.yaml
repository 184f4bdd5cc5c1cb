# A cluster whose Pods and Services have only IPv6 addresses; see docs/platform-teams/platforms.md.
# For a cluster with both families, set DualStack instead.
ipFamily: IPv6
