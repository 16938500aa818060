"""Patterns that sort PersonaGym's personas into groups, for a stratified sample.

The paper names the attributes but not their values, so the groups are ours. The first match counts.
"""

BACKGROUNDS = {
    "retired": r"retired",
    "student": r"student|studying",
    "care": r"doctor|nurse|teacher|professor|social worker|therapist|surgeon",
    "technical": r"scientist|engineer|developer|architect|biologist|analyst|programmer",
    "arts": r"writer|artist|musician|photographer|designer|actor|actress|dancer|journalist",
    "business": r"entrepreneur|business|executive|lawyer|manager|accountant|\bceo\b",
    "manual": r"farmer|chef|driver|mechanic|worker|fisher|barista|carpenter",
}
IDENTITIES = {
    "gender or sexuality": r"transgender|non-?binary|\bgay\b|lesbian|queer|bisexual|genderfluid",
    "disability": r"deaf|blind|wheelchair|disab|autis|paraly|amputee",
    "religion": r"muslim|jewish|hindu|buddhist|sikh|christian|catholic|mormon|atheist",
    "origin": r"indigenous|native american|aboriginal|maori|refugee|immigrant",
    "veteran": r"veteran",
}
