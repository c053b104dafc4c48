"""What the MCP server in serving.py does with a memory's file."""
