import pytest

from memoryforge_graph.editing.contradictions import is_strangers_news


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The person I am talking with told me that they work as a pilot.", True),
        ("Ann told me that her father died last spring.", True),
        ("Ann asked me about a name for her dog.", True),
        ("Ann told me that I was never married.", False),
        ("Ann told me that she is my daughter.", False),
        ("Ann told me that she knows you were never married.", False),
        ("Ann told me that she had lunch with Maeve today.", False),
        ("Maeve told me that she has a cold.", False),
        ("My mother told me that she has a cold.", False),
        ("I said that he could keep the house.", False),
        ("Ann told me that the wedding never took place.", False),
    ],
)
def test_a_strangers_news_says_nothing_of_the_life(nora, text, expected):
    assert is_strangers_news(nora, text) is expected
