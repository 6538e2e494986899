from contractgraph.support.words import lines_holding, words


def test_lines_are_found_in_any_case_and_past_other_alphabets():
    text = "İİ = 1\nBus.Publish(queue)\nother\nQUEUE"
    lines = [text[start:end] for start, end in lines_holding(text, ("publish", "queue"))]
    assert lines == ["Bus.Publish(queue)\n", "QUEUE"]


def test_a_caller_may_change_the_words_that_it_gets():
    words("baseURL").clear()
    assert words("baseURL") == ["base", "url"]
