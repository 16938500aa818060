"""The version check that all stored formats share."""

from memoryforge_graph.errors import InputError


def refuse_newer(data: object, latest: int, source: object) -> None:
    """Raise if `data`, read from `source`, has a `format_version` above `latest`."""
    version = data.get("format_version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > latest:
        raise InputError(
            f"{source} has format version {version}, and this release reads up to {latest}. "
            "Upgrade memoryforge-graph."
        )
