"""What a new memory can be about. Left to choose, a model returns to a life's main threads."""

# By the youngest age that each suits. None needs a certain century, country or family.
_EVENTS = {
    4: (
        *("an animal", "a present", "being frightened", "a meal", "a neighbour", "a visitor"),
        *("extreme weather", "being lost", "something I broke", "a feast day", "my birthday"),
        *("a piece of clothing", "a stranger's kindness", "an accident", "being ill", "a journey"),
        *("a night without sleep", "something I misunderstood", "being in or on the water"),
        *("something I lost", "something I found", "an old person", "being told off", "a fire"),
    ),
    7: (
        *("a quarrel", "a lie", "learning to do something", "being left out", "a song", "a dare"),
        *("a contest", "being blamed unfairly", "something I made", "a haircut", "my teeth"),
        *("something I overheard", "a theft", "a story that gripped me", "being praised"),
        *("performing in front of people", "a night away from home", "a promise", "being late"),
        *("someone I envied", "someone who taught me", "a nickname", "a practical joke"),
        *("a funeral", "someone else's wedding", "a laughing fit", "saying sorry", "a goodbye"),
    ),
    13: (
        *("a party", "news that everyone talked about", "a purchase", "a letter or message"),
        *("changing my mind", "a test", "someone I could not stand", "losing my nerve"),
        *("looking after someone", "a crowd", "a day alone", "cooking", "advice I was given"),
        *("getting away with something", "a show I went to", "a friend in trouble", "a dance"),
    ),
    18: (
        *("a mistake at work", "a good day's work", "someone in charge of me", "being cheated"),
        *("lending or borrowing", "dealing with officials", "a repair", "a holiday", "politics"),
        *("a chance meeting", "teaching someone", "a talk with a child", "saying no", "a windfall"),
        *("having guests", "a plan that came to nothing", "going back to an old place"),
    ),
    45: ("noticing my age", "someone much younger", "giving something up", "clearing things out"),
}
_HABITS = {
    4: ("mornings", "bedtime", "a game we played", "what we ate", "a place I kept going to"),
    7: ("a chore", "how I got about", "summers", "winters", "a superstition", "a collection"),
    13: ("what I listened to", "a bad habit", "days off", "keeping in touch", "exercise"),
    18: ("a trick of my trade", "making the money last", "shopping", "evenings", "a regular treat"),
}


def subjects_at(age: int, kind: str) -> list[str]:
    """The subjects of a habit or an event that someone of this age can have."""
    by_age = _HABITS if kind == "habit" else _EVENTS
    return [subject for youngest, own in by_age.items() if age >= youngest for subject in own]
