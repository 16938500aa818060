"""The steps that plot a life: its threads, milestones and periods, and the judge of the plan."""
