"""Run student code in a process of its own, and exchange only JSON with it.

Trusted: proxy -> lending, loading -> process -> launcher -> scratch.
Started by the launcher: warm -> confine, guest -> handles, surroundings.
"""
