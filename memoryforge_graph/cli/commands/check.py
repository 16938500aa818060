"""`memoryforge check`"""

from pathlib import Path
from typing import Annotated

import typer

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.biography.timeline import finding_view
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.errors import InputError
from memoryforge_graph.examples import display_name
from memoryforge_graph.life import checks
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import life_files
from memoryforge_graph.life.shared_checks import Agreement


def check(
    files: Annotated[list[Path], typer.Argument(help="Life files, or folders of them.")],
) -> None:
    """Find errors in lives, and contradictions between them.

    It checks dates, people and prose. Errors make it exit 1, and warnings do not.
    """
    agreement, status = Agreement(), 0
    for file in life_files(files):
        try:
            life = Life.load(file)
        except InputError as error:
            say(f"Error: {error}", "red")
            status = 2
            continue
        findings = [*checks.check(life), *agreement.hear(life, display_name(file))]
        for finding in findings:
            results.print(finding_view(finding), soft_wrap=True)
        errors = sum(finding.severity == "error" for finding in findings)
        counts = f"errors: {errors}, warnings: {len(findings) - errors}"
        results.print(plain(f"{display_name(file)}: {counts}"), soft_wrap=True)
        status = max(status, min(errors, 1))
    raise typer.Exit(status)
