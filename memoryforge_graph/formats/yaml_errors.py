"""Explain a fault in a YAML file."""

import yaml


def yaml_problem(error: yaml.YAMLError) -> str:
    """The line, the cause and the usual remedy."""
    if not isinstance(error, yaml.MarkedYAMLError):
        return f"It is not valid YAML: {str(error).splitlines()[0]}."
    where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
    problem = ", ".join(filter(None, [error.context, error.problem]))
    if r"'\t'" in problem:
        advice = "Use spaces in place of tabs."
    elif "'?'" in problem:
        advice = "Inside [ ] or { }, put quotes around text that has a question mark."
    else:
        advice = "Check the indentation, and put quotes around text that has a colon."
    return f"It is not valid YAML{where}: {problem}. {advice}"
