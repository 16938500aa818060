"""`memoryforge check`"""

import typer

from memoryforge_graph.biography.timeline import finding_view, plain
from memoryforge_graph.cli.options import LifeFile
from memoryforge_graph.cli.terminal import results
from memoryforge_graph.life import checks
from memoryforge_graph.life.life import Life


def check(file: LifeFile) -> None:
    """Check a life's dates, people and prose. Only errors make it exit 1."""
    findings = checks.check(Life.load(file))
    for finding in findings:
        results.print(finding_view(finding), soft_wrap=True)
    errors = sum(finding.severity == "error" for finding in findings)
    counts = f"errors: {errors}, warnings: {len(findings) - errors}"
    results.print(plain(f"{file}: {counts}"), soft_wrap=True)
    raise typer.Exit(1 if errors else 0)
