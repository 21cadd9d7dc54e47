MCP_SERVERS := $(PIPIT_CACHE)/mcp-servers

test: $(MCP_SERVERS)/mcp_server_git
test: export PIPIT_MCP_SERVERS := $(MCP_SERVERS)
# Later GitPythons refuse the git that Debian ships.
$(MCP_SERVERS)/mcp_server_git:
	pip3 install --quiet --upgrade --target $(MCP_SERVERS) mcp-server-time==2026.10.19 mcp-server-git==2026.10.19 gitpython==3.1.60
