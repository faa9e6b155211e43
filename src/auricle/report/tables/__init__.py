"""The tables that belong to no paper."""
