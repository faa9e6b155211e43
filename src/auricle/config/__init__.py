"""The settings' one definition, and their validation."""

from auricle.config.schema import Config, load_config, parse_config

__all__ = ["Config", "load_config", "parse_config"]
