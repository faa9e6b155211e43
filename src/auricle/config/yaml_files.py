"""Reading a YAML file of settings."""

from pathlib import Path
from typing import Any

import yaml

from auricle.errors import AuricleError


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML file that holds a mapping. A repeated key is an error."""
    try:
        with path.open("rb") as file:
            given = yaml.load(file, _UniqueKeyLoader)
    except OSError as error:
        raise AuricleError(
            f"{path} can't be opened: {error.strerror}. Check the path, and put targets before "
            "--configfile."
        ) from None
    except yaml.YAMLError as error:
        raise AuricleError(f"{path} is not valid YAML. Mend it there:\n{error}") from None
    if not isinstance(given, dict):
        raise AuricleError(f"{path} holds no settings. `auricle init DATA` writes a config.")
    return given


class _UniqueKeyLoader(yaml.SafeLoader):
    # While composing, since `<<` later puts keys beside those that override them.
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen and key.value != "<<":
                problem = f"'{key.value}' is given twice; join the two, or rename one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return node
