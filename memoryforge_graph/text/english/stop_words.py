"""English words that say nothing about a text's subject, and are left out of its stems."""

import re

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the and or but of in on at to for from with by as is are was were be been who whose
        that which this his her their he she they him them it its my i me we our had has have would
        now also very while about after before into not so up out then when there used years year
        old man woman person loves love enjoys enjoy likes spends free time avid passionate
        enthusiast working works lives living based became like""",
    )
)
