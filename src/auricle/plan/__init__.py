"""The plan: a pure function from a config to its jobs. It loads no torch and reads no data."""

from auricle.plan.planner import Plan, make_plan

__all__ = ["Plan", "make_plan"]
