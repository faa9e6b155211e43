"""The settings' one definition, and the plan that turns them into jobs. No torch, no data."""

from auricle.config.plan import Plan, make_plan
from auricle.config.schema import Config, load_config, parse_config

__all__ = ["Config", "Plan", "load_config", "make_plan", "parse_config"]
