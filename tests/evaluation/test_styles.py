from memoryforge_graph.evaluation.simulatorarena.styles import derived


def test_two_ways_of_writing_share_no_feature_and_the_subject_is_left_out():
    terse = derived(["need a ferret poem", "make it shorter", "now add rhymes"])
    polite = derived(["Could you please write a long poem about my ferret, Gus?", "Thanks!"])
    assert terse["writing_style"][:2] == [
        "Writes messages of about 3 words.",
        "Mostly begins a message in lower case.",
    ]
    assert polite["interaction_style"] == [
        "Often puts requests as questions.",
        "Gives most of the information in one message.",
        "Says please or thanks.",
    ]
    assert all(set(terse[style]).isdisjoint(polite[style]) for style in terse)
    assert "ferret" not in f"{terse}{polite}"
